#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "locate.h"
#include "mapped_file.h"
#include "page_set.h"
#include "plumbline/frames_linux.h"
#include "procfs.h"

namespace plumbline::frames {
namespace {

iovec RemoteRange(uint64_t address, size_t size) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel follows it, not we.
  return {reinterpret_cast<void*>(address), size};
}

bool ReadDirectly(pid_t pid, uint64_t address, std::span<uint8_t> out) {
  const iovec local = {out.data(), out.size()};
  const iovec remote = RemoteRange(address, out.size());
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) ==
         static_cast<ssize_t>(out.size());
}

// The first three reach a file that was replaced, or is in another mount
// namespace, though the first takes privileges. After a chroot, only the last
// does.
MappedFile OpenMapped(pid_t pid, const Mapping& mapping) {
  char range[48];
  (void)std::snprintf(range, sizeof range, "map_files/%" PRIx64 "-%" PRIx64,
                      mapping.start, mapping.end);
  LiveProcess uncached(pid);
  return FindSameBuild(
      uncached, mapping,
      std::array{ProcPath(pid, range), ProcPath(pid, "exe"),
                 ProcPath(pid, "root" + mapping.path), mapping.path});
}

}  // namespace

class LiveProcess::Pages {
 public:
  explicit Pages(pid_t pid) : pid_(pid) {}

  void Begin(Step step) {
    plan_.clear();
    if (step != Step::kCode) chains_.Plan(plan_);
    // The kernel copies in order, so code can ride along behind the chains. It
    // has to be fetched again if a chain then led to a page not in the plan.
    if (step == Step::kChains || (step == Step::kCode && !code_is_newest_)) {
      code_.Plan(plan_);
    }
    for (std::span<Page*> rest = plan_; !rest.empty();) {
      rest = rest.subspan(Fetch(rest));
    }
    code_is_newest_ = step == Step::kChains;
    current_ = step == Step::kCode ? &code_ : &chains_;
  }

  bool Read(uint64_t address, std::span<uint8_t> out) {
    while (!out.empty()) {
      const uint64_t skip = address % kPageSize;
      Page* page = current_ ? current_->Use(address - skip) : nullptr;
      if (page == nullptr) {
        code_is_newest_ = false;
        ++system_calls_;
        return ReadDirectly(pid_, address, out);
      }
      if (page->state == Page::State::kStale) {
        code_is_newest_ = false;
        Fetch({&page, 1});
      }
      if (page->state == Page::State::kUnreadable) return false;
      const size_t size = std::min<uint64_t>(out.size(), kPageSize - skip);
      std::memcpy(out.data(), &page->bytes[skip], size);
      address += size;
      out = out.subspan(size);
    }
    return true;
  }

  /// Until the next Begin, each read is a system call of its own.
  void StopCaching() { current_ = nullptr; }

  [[nodiscard]] uint64_t system_calls() const { return system_calls_; }

 private:
  // Makes one system call, and returns how many of the pages it settled.
  size_t Fetch(std::span<Page*> pages) {
    pages = pages.first(std::min<size_t>(pages.size(), IOV_MAX));
    local_.clear();
    remote_.clear();
    uint64_t end = 0;
    for (Page* page : pages) {
      local_.push_back({page->bytes.data(), kPageSize});
      if (!remote_.empty() && page->address == end) {
        remote_.back().iov_len += kPageSize;
      } else {
        remote_.push_back(RemoteRange(page->address, kPageSize));
      }
      end = page->address + kPageSize;
    }
    ++system_calls_;
    const ssize_t size = process_vm_readv(pid_, local_.data(), local_.size(),
                                          remote_.data(), remote_.size(), 0);
    const size_t read = size < 0 ? 0 : static_cast<size_t>(size) / kPageSize;
    for (Page* page : pages.first(read)) page->state = Page::State::kFresh;
    if (read == pages.size()) return read;
    pages[read]->state = Page::State::kUnreadable;
    return read + 1;
  }

  pid_t pid_;
  PageSet chains_;
  PageSet code_;
  PageSet* current_ = nullptr;
  bool code_is_newest_ = false;
  uint64_t system_calls_ = 0;
  // Kept for their capacity.
  std::vector<Page*> plan_;
  std::vector<iovec> local_;
  std::vector<iovec> remote_;
};

LiveProcess::LiveProcess(pid_t pid)
    : pid_(LiveThreadOf(pid)), pages_(std::make_unique<Pages>(pid_)) {}
LiveProcess::~LiveProcess() = default;

std::optional<ReaderError> LiveProcess::CheckAccess() const {
  // The kernel checks the process and our rights before the address.
  std::array<uint8_t, 1> byte{};
  if (ReadDirectly(pid_, 0, byte) || errno == EFAULT) return std::nullopt;
  if (errno != ESRCH) return NoPermissionError(pid_);
  if (StatusField(pid_, "Kthread") == "1") {
    return ReaderError{ReaderError::Kind::kNotPython,
                       "process " + std::to_string(pid_) +
                           " is not CPython: it is a kernel thread"};
  }
  return GoneError(pid_);
}

std::optional<Runtime> LiveProcess::FindRuntime(ReaderError& error) {
  pages_->StopCaching();
  MappedFile found;
  const auto open = [&](const Mapping& mapping) {
    found = OpenMapped(pid_, mapping);
    return found.bytes;
  };
  const std::optional<Runtime> runtime =
      LocateRuntime(*this, Mappings(), LinkTarget(pid_, "exe"), open,
                    "process " + std::to_string(pid_), error);
  if (std::optional<ReaderError> closed = CheckAccess()) {
    error = *closed;
    return std::nullopt;
  }
  return runtime;
}

std::vector<Mapping> LiveProcess::Mappings() const { return MappedFiles(pid_); }

std::optional<std::vector<Region>> LiveProcess::Heap() const {
  return WrittenPages(pid_);
}

std::vector<KernelThread> LiveProcess::Threads(
    std::span<const KernelThread> known) const {
  std::map<pid_t, const KernelThread*> by_id;
  for (const KernelThread& each : known) by_id[each.id] = &each;
  std::vector<KernelThread> threads;
  for (const pid_t id : ThreadIds(pid_)) {
    if (by_id.contains(id)) {
      threads.push_back(*by_id[id]);
      continue;
    }
    // Its id in each namespace, the innermost last.
    const std::string ids = StatusField(id, "NSpid");
    const auto own_id = static_cast<pid_t>(
        std::strtol(ids.c_str() + (ids.rfind('\t') + 1), nullptr, 10));
    threads.push_back({id, own_id == 0 ? id : own_id, StatusField(id, "Name")});
    threads.back().secondary = threads.size() > 1;
  }
  return threads;
}

std::string LiveProcess::FileOf(const Mapping& mapping) const {
  return OpenMapped(pid_, mapping).path;
}

bool LiveProcess::Read(uint64_t address, std::span<uint8_t> out) {
  return pages_->Read(address, out);
}

void LiveProcess::Begin(Step step) { pages_->Begin(step); }

uint64_t LiveProcess::system_calls() const { return pages_->system_calls(); }

}  // namespace plumbline::frames
