#pragma once

#include <span>
#include <tracelet/chunks/snapshot.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class chunk_manager;

/// What stands for a chunk that a journal has copied into its log.
struct logged_chunk {
  logged_chunk* next = nullptr;   // of its thread
  logged_chunk* newer = nullptr;  // in the log
  thread_block* owner = nullptr;  // null once it is no longer needed
  segment records = {};
  std::uint64_t events_before = 0, position = 0;
  std::uint64_t ticks = 0;        // no event in it is later
  std::uint32_t extent_size = 0;  // if it starts one
  bool is_hole = false;           // of a free extent: the disk has its room back
};

/// What only a journal needs, so that no other storage compiles it. `chunk_journal` implements it.
/// The caller holds the trace buffer's lock.
class chunk_log {
 public:
  /// Empty if there is no memory.
  virtual std::span<std::byte> take_chunk(std::size_t size) noexcept = 0;
  virtual void release_chunk(std::span<std::byte> chunk) noexcept = 0;
  /// Copies the thread's present chunk, and puts that copy on its list. False if there is no room.
  virtual bool add(chunk_manager& chunks, thread_block& block) noexcept = 0;
  /// Keeps all that is logged until `let_go`, and tells the snapshot how to read it.
  virtual void hold(snapshot& taken) noexcept = 0;
  /// Also frees the room of the chunks that have lost their owners.
  virtual void let_go() noexcept = 0;

 protected:
  ~chunk_log() = default;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
