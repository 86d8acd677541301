#pragma once

// Where the host's view of a file does not tell what the device runs.

#include "engine/ir/program.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>

namespace cuda_tidy {
class Sources;
} // namespace cuda_tidy

namespace cuda_tidy::device {

/// The functions of a host view that the device may see differently, themselves or in what they call.
llvm::BitVector functionsThatDiffer(const Unit& unit);

/// Such code may use what is declared only for the device, so the device's view decides whether it compiles.
bool failsOnlyInDeviceCode(const Unit& hostView);

/// A device view comes straight after its host view among the program's units.
inline const LinkedUnit& hostViewOf(const LinkedUnit& unit) { return *(&unit - (unit.isDeviceView ? 1 : 0)); }

/// Names a place in the same way in every unit.
Symbol placeOf(const Unit& unit, Span span);

llvm::StringRef textOf(Sources& sources, const Unit& unit, Span span);

/// Picks the units that are worth a second parse: one for each piece of code that differs.
class DeviceViewChooser {
public:
  explicit DeviceViewChooser(Sources& sources) : sources_(sources) {}
  bool needsDeviceView(const Unit& hostView);

private:
  Sources& sources_;
  llvm::DenseSet<Symbol> covered_;
};

} // namespace cuda_tidy::device
