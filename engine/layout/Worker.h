// The process in which Graphviz runs. It is not thread-safe, changes the locale, and may crash or never finish.
#pragma once

namespace twinscope {

// The program's first argument when it is started as a worker.
inline constexpr const char* layoutWorkerArgument = "--layout-worker";

// Answers each line of standard input, an encoded DotJob in Base64, with a line of centres.
// The process ends as soon as standard input closes, even in the middle of a job, so it cannot outlive its parent.
[[noreturn]] void runLayoutWorker();

} // namespace twinscope
