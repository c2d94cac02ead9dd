// A library to preload into the program, which meets a fault at its Nth change to the file system.
//   ASSAY_FAULT=kill:N  it is killed, in the middle if that change is a write
//   ASSAY_FAULT=full:N  that write is cut short, and from then on the disk is full
// Without a fault, it ends by saying how many changes it made.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

std::atomic<long> changes = 0;
std::atomic<bool> unsynced = false;
long faulty_change = 0;
bool kills = false;

[[gnu::constructor]] void read_fault() {
  ::unsetenv("LD_PRELOAD");  // Its children run unharmed.
  const char* fault = std::getenv("ASSAY_FAULT");
  if (fault == nullptr) return;
  kills = fault[0] == 'k';
  faulty_change = std::strtol(std::strchr(fault, ':') + 1, nullptr, 10);
}

[[gnu::destructor]] void tell_changes() {
  if (faulty_change == 0) std::fprintf(stderr, "changes: %ld\n", changes.load());
}

// Counts a change, and is negative before the fault, 0 at it and positive after it.
long past_fault() {
  const long change = ++changes;
  return faulty_change == 0 ? -1 : change - faulty_change;
}

int meet_fault() {
  if (kills) std::raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

template <typename... Arguments>
long call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<long (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

template <typename... Arguments>
int change(const char* name, bool needs_room, Arguments... arguments) {
  if (past_fault() >= 0 && (kills || needs_room)) return meet_fault();
  return static_cast<int>(call_real(name, arguments...));
}

template <typename... Offset>
ssize_t write_some(const char* name, int file, const void* bytes, size_t size, Offset... offset) {
  struct stat status{};
  const bool to_disk =
      file > STDERR_FILENO && ::fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  const long past = to_disk ? past_fault() : -1;
  if (to_disk) unsynced = true;
  if (past < 0) return call_real(name, file, bytes, size, offset...);
  const ssize_t written = past == 0 ? call_real(name, file, bytes, size / 2, offset...) : 0;
  return kills || written == 0 ? meet_fault() : written;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  return write_some("write", file, bytes, size);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  return write_some("pwrite64", file, bytes, size, offset);
}

int open(const char* path, int flags, ...) {
  if ((flags & O_CREAT) == 0) return static_cast<int>(call_real("open", path, flags));
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return change("open", ::access(path, F_OK) != 0, path, flags, mode);
}

int mkdir(const char* path, mode_t mode) {
  return change("mkdir", ::access(path, F_OK) != 0, path, mode);
}

int rename(const char* from, const char* to) { return change("rename", false, from, to); }
int remove(const char* path) { return change("remove", false, path); }
int unlink(const char* path) { return change("unlink", false, path); }

// Some file systems tell only here that they are full. Nothing is synced, which saves time.
int fsync(int /*file*/) {
  const bool needs_room = unsynced.exchange(false);
  return past_fault() >= 0 && (kills || needs_room) ? meet_fault() : 0;
}
int fdatasync(int file) { return fsync(file); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
