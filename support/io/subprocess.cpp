#include "support/io/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "support/interrupt.h"
#include "support/io/filter.h"

namespace assay {
namespace {

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Pipe make_pipe(const std::string& program) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw file_error(program, "start", errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  const std::size_t given = settings.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string_view name = setting.substr(0, setting.find('=') + 1);
    const auto overrides = [&](const std::string& other) { return other.starts_with(name); };
    if (std::none_of(settings.begin(), settings.begin() + given, overrides)) {
      settings.emplace_back(setting);
    }
  }
  return settings;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const SubprocessOptions& options, const Descriptor& input, const Descriptor& output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  if (!options.show_errors) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }

  // A process group of its own lets a whole pipeline be ended at once.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = options.arguments;
  std::vector<std::string> environment = environment_with(options.environment);
  pid_t pid = -1;
  const int fault =
      ::posix_spawnp(&pid, arguments.front().c_str(), &actions, &attributes,
                     null_terminated(arguments).data(), null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw file_error(arguments.front(), "start", fault);
  return pid;
}

bool has_exited(pid_t pid) {
  siginfo_t info{};
  return ::waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

Subprocess::Subprocess(const SubprocessOptions& options) {
  // Writing to a program that has died must be an error to handle, not the end of this process.
  std::signal(SIGPIPE, SIG_IGN);
  Pipe input = make_pipe(options.arguments.front());
  Pipe output = make_pipe(options.arguments.front());
  pid_ = spawn(options, input.read, output.write);
  input_ = std::move(input.write);
  output_ = std::move(output.read);
  ::fcntl(input_.get(), F_SETFL, O_NONBLOCK);
}

Subprocess::~Subprocess() { finish(std::chrono::milliseconds(0)); }

bool Subprocess::input_drained() const {
  int waiting = 0;
  if (input_) ::ioctl(input_.get(), FIONREAD, &waiting);
  return unsent_.empty() && waiting == 0;
}

void Subprocess::write_some() {
  if (input_ && !unsent_.empty()) {
    const ssize_t written = ::write(input_.get(), unsent_.data() + sent_, unsent_.size() - sent_);
    if (written > 0) sent_ += written;
    if (written < 0 && errno != EAGAIN && errno != EINTR) input_.close();
  }
  if (sent_ == unsent_.size() || !input_) {
    unsent_.clear();
    sent_ = 0;
    if (input_ends_) input_.close();
  }
}

std::optional<std::string> Subprocess::exchange(std::chrono::milliseconds patience) {
  check_interrupt();
  write_some();
  std::array<pollfd, 2> watched{
      {{output_.get(), POLLIN, 0}, {unsent_.empty() ? -1 : input_.get(), POLLOUT, 0}}};
  ::poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
  if (watched[0].revents == 0) return "";
  std::array<char, 65536> block;
  const ssize_t got = ::read(output_.get(), block.data(), block.size());
  if (got < 0 && errno == EINTR) return "";
  if (got <= 0) return std::nullopt;
  return std::string(block.data(), got);
}

int Subprocess::finish(std::chrono::milliseconds patience) {
  if (pid_ < 0) return status_;
  input_.close();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_exited(pid_) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  // Before the leader is reaped, its number cannot have passed to another group.
  ::kill(-pid_, SIGKILL);
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return status_;
}

std::optional<std::string> output_of(const std::vector<std::string>& arguments) {
  constexpr std::chrono::seconds patience(10);
  try {
    return filter_through({.arguments = arguments, .show_errors = false}, "", patience);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay
