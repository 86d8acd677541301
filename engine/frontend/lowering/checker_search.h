#pragma once

namespace cuda_tidy {

class UnitLowering;

/// Fills in `Unit::checkers` and `Unit::takenNames`. Nothing more can be lowered afterwards.
void findCheckers(UnitLowering& lowering);

} // namespace cuda_tidy
