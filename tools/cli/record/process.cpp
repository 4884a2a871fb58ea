#include "record/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <system_error>

namespace tracelet::cli {

namespace {

int checked(int result, std::string const& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

}  // namespace

descriptor::~descriptor() {
  if (number_ >= 0) ::close(number_);
}

descriptor descriptor::create(std::string const& path) {
  return descriptor(
      checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), path));
}

pipe_ends::pipe_ends() {
  int ends[2];
  checked(::pipe2(ends, O_CLOEXEC), "cannot make a pipe");
  in = descriptor(ends[0]);
  out = descriptor(ends[1]);
}

held_signals::held_signals() {
  sigemptyset(&held_);
  for (int const number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE})
    sigaddset(&held_, number);
  ::sigprocmask(SIG_BLOCK, &held_, &before_);
  // If that were ignored, no status could be had.
  struct sigaction usual {};
  usual.sa_handler = SIG_DFL;
  ::sigaction(SIGCHLD, &usual, &child_action_);
}

held_signals::~held_signals() {
  // One that came as the program ended must not cost its trace.
  for (timespec const now{}; ::sigtimedwait(&held_, nullptr, &now) > 0;) continue;
  ::sigprocmask(SIG_SETMASK, &before_, nullptr);
}

void held_signals::restore() const noexcept {
  ::sigaction(SIGCHLD, &child_action_, nullptr);
  ::sigprocmask(SIG_SETMASK, &before_, nullptr);
}

int held_signals::wait_for(pid_t program) const {
  for (int status = 0;;) {
    if (checked(::waitpid(program, &status, WNOHANG), "cannot wait for the program") != 0)
      return status;
    siginfo_t info{};
    int const number = ::sigwaitinfo(&held_, &info);
    // The terminal's have reached the program already, but for a hang-up, which only a session's
    // leader gets.
    bool const is_sent =
        info.si_code <= 0 ? info.si_pid != program : number == SIGHUP && ::getsid(0) == ::getpid();
    if (number > 0 && number != SIGCHLD && number != SIGPIPE && is_sent) ::kill(program, number);
  }
}

int held_signals::take(std::chrono::nanoseconds most) const noexcept {
  std::int64_t const ns = std::max<std::int64_t>(most.count(), 0);
  timespec const time{ns / 1'000'000'000, ns % 1'000'000'000};
  int const number = ::sigtimedwait(&held_, nullptr, &time);
  struct sigaction action {};  // under nohup, a hang-up asks for nothing
  ::sigaction(number, nullptr, &action);
  return number <= 0 || number == SIGCHLD || number == SIGPIPE || action.sa_handler == SIG_IGN
             ? 0
             : number;
}

exit_status end_by_signal(int signal) {
  rlimit const no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  return static_cast<exit_status>(128 + signal);
}

child_process::child_process(setting const& how) {
  std::vector<char*> words;
  for (std::string const& word : how.words) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  pid_ = checked(::fork(), "cannot start " + how.words.at(0));
  if (pid_ != 0) {
    go_.in = descriptor();
    failure_.out = descriptor();
    return;
  }
  ::close(go_.out.number());
  if (char go = 0; ::read(go_.in.number(), &go, 1) != 1) ::_exit(127);
  if (how.out >= 0) ::dup2(how.out, STDOUT_FILENO);
  if (how.err >= 0) ::dup2(how.err, STDERR_FILENO);
  for (int const number : how.inherited) ::fcntl(number, F_SETFD, 0);
  if (how.is_apart) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  }
  if (how.signals != nullptr) how.signals->restore();
  ::execvp(words[0], words.data());
  int const error = errno;
  ::_exit(::write(failure_.out.number(), &error, sizeof error) > 0 ? 127 : 126);
}

int child_process::start() {
  checked(static_cast<int>(::write(go_.out.number(), "", 1)), "cannot start a program");
  int error = 0;
  if (::read(failure_.in.number(), &error, sizeof error) <= 0) return 0;
  wait();
  return error;
}

int child_process::wait() const {
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

}  // namespace tracelet::cli
