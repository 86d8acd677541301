#pragma once

// Puts a witness into words.

#include "checks/wording.h"
#include "engine/analysis/device/launched_kernel.h"

namespace cuda_tidy {

/// A program may never have more elements than this, unless its code says so.
constexpr int64_t mostOrdinaryElements = 1 << 26;

/// "with n = 5 and m = 2, ", for the inputs that went into `values`; empty if there are none.
std::string withInputs(const CheckContext& context, const host::Path& path, const Witness& witness,
                       llvm::ArrayRef<TermId> values);
/// "thread 3 of block 0". With `other`, the thread that it rewrites terms into.
std::string threadOf(device::LaunchedKernel& kernel, const Witness& witness, Rewriter* other = nullptr);
/// The terms that decide whether a thread of the launch gets to the event.
llvm::SmallVector<TermId> termsBehind(device::LaunchedKernel& kernel, const device::Event& event);

/// A finding on the event, with notes for the calls and the launch that lead to it. It lies on the launch if
/// the kernel's file is not reported.
Finding findingInKernel(const CheckContext& context, const device::LaunchedKernel& kernel,
                        const device::Event& event, Severity severity, std::string message, std::string help);

} // namespace cuda_tidy
