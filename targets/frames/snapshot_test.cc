// The snapshot's file format, and recording and replaying it.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "plumbline/frames_snapshot.h"
#include "support/files.h"
#include "targets/frames/ours.h"

namespace plumbline::targets::frames {
namespace {

using decoder::Snapshot;

std::string WhyRefused(const Bytes& file) {
  std::string why_not;
  return decoder::ParseSnapshot(file, why_not) ? "accepted" : why_not;
}

TEST(Snapshot, KeepsItsAnnexAndNoticesAnyChangedBit) {
  Snapshot snapshot = {.runtime = {312, false, 0x1000}, .annex = "more"};
  snapshot.reads[{100, 2}] = {{1, 2}, {}};
  Bytes file = Serialize(snapshot);
  std::string why_not;
  EXPECT_TRUE(decoder::ParseSnapshot(file, why_not) == snapshot);
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    Bytes damaged = file;
    damaged[bit / 8] ^= 1 << bit % 8;
    EXPECT_NE(WhyRefused(damaged), "accepted") << bit;
  }
  file.pop_back();
  EXPECT_NE(WhyRefused(file).find("cut short"), std::string::npos);
}

TEST(Snapshot, RefusesANewerFormatAndEveryCut) {
  const std::string shipped =
      ReadFile(PLUMBLINE_SOURCE_DIR
               "/corpus/frames/seeds/frames_snapshot/recorded-3.12");
  Bytes file(shipped.begin(), shipped.end());
  for (size_t size = 8; size < file.size(); size += 97) {
    EXPECT_EQ(WhyRefused(Bytes(file.data(), file.data() + size)),
              "the snapshot is cut short at byte " + std::to_string(size));
  }
  file[8] = 4;
  EXPECT_EQ(WhyRefused(file),
            "the snapshot has format version 4, and this release reads up to "
            "version 3");
}

TEST(Snapshot, HoldsNoRangeThatIsEmptyOrWrapsAround) {
  struct Zeros : Memory {
    bool Read(uint64_t /*address*/, std::span<uint8_t> out) override {
      std::fill(out.begin(), out.end(), 0);
      return true;
    }
  } zeros;
  const std::pair<Snapshot::Range, bool> ranges[] = {
      {{100, 0}, false},
      {{100, 1}, true},
      {{UINT64_MAX - 2, 2}, true},
      {{UINT64_MAX - 2, 3}, false}};
  for (const auto& [range, possible] : ranges) {
    Bytes bytes(range.size);
    Snapshot snapshot;
    snapshot.reads[range] = {bytes};
    // The header takes 32 bytes, and the head of a read 13.
    EXPECT_EQ(WhyRefused(Serialize(snapshot)),
              possible ? "accepted"
                       : "the snapshot has an impossible range before byte 45");

    decoder::Recorder recorder(zeros, {});
    EXPECT_EQ(recorder.Read(range.address, bytes), possible);
    EXPECT_EQ(std::move(recorder).Finish(), possible ? snapshot : Snapshot{});
  }
  Snapshot snapshot;
  snapshot.reads[{100, 1}] = {{1}};
  EXPECT_FALSE(decoder::Replay(snapshot).Read(100, {}));
}

TEST(Snapshot, HoldsEverySizeThatFitsFourBytesAndNoOther) {
  Snapshot snapshot;
  snapshot.reads[{100, 1}] = {{1}};
  snapshot.reads[{200, UINT32_MAX}] = {{}};
  EXPECT_EQ(WhyRefused(Serialize(snapshot)), "accepted");
  constexpr size_t kSize = size_t{1} << 32;
  auto* out = static_cast<uint8_t*>(
      mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  EXPECT_FALSE(decoder::Replay(snapshot).Read(100, {out, kSize}));
  munmap(out, kSize);
}

TEST(Snapshot, ReplaysByAddress) {
  Snapshot snapshot;
  snapshot.reads[{100, 2}] = {{1, 2}, {}, {3, 4}};
  snapshot.reads[{102, 1}] = {{9}};
  decoder::Replay replay(snapshot);
  const auto read = [&](uint64_t address, size_t size) {
    Bytes bytes(size);
    return replay.Read(address, bytes) ? ToHex(bytes) : "fails";
  };
  EXPECT_EQ(read(102, 1), "09");
  for (const char* value : {"0102", "fails", "0304", "0304"}) {
    EXPECT_EQ(read(100, 2), value);
  }
  EXPECT_EQ(read(101, 1), "02");
  EXPECT_EQ(read(99, 2), "fails");
  EXPECT_EQ(read(102, 2), "fails");
}

}  // namespace
}  // namespace plumbline::targets::frames
