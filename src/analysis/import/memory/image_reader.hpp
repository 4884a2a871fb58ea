#pragma once

#include <map>
#include <tracelet/platform/contexts/context.hpp>
#include "analysis/import/memory/image_chunks.hpp"
#include "analysis/import/memory/left_behind.hpp"

namespace tracelet::analysis {

/// Makes of an image the snapshot that a tracer would take of the same events, with a thread for
/// each context.
class image_snapshot {
 public:
  image_snapshot(std::string_view image, image_header const& header, snapshot& into,
                 scratch& memory)
      : into_(&into), reader_(into.sites, memory) {
    into.totals.origin_ticks = header.origin_ticks;
    into.totals.ns_per_tick = std::bit_cast<std::uint64_t>(1e9 / header.ticks_per_second);
    into.totals.rank = -1;
    into.totals.pid = 1;
    into.totals.dropped = header.dropped;
    add_fact("program", text_field({}, "image"), false);
    add_names(image.substr(0, header.names_end).substr(sizeof header));

    image_chunks const chunks(image, header);
    is_torn = is_torn || chunks.is_torn;
    for (image_chunks::chunk_view const& chunk : chunks.run) {
      if (&chunk == chunks.run.data()) {
        into.totals.overwritten = std::min<std::uint64_t>(chunk.head.events_before, INT64_MAX / 2);
        if (!sort_records(chunk.bytes.substr(0, chunk.head.carried).substr(sizeof chunk.head)))
          break;
        into.totals.overwritten_until = 0;
      }
      if (!sort_records(
              chunk.bytes.substr(std::min<std::size_t>(chunk.head.carried, chunk.bytes.size()))))
        break;
    }
    for (auto const& [owner, found] : contexts_) add_thread(owner, found);
    std::reverse(into.threads.begin(), into.threads.end());
  }

  bool is_torn = false;

 private:
  struct context {
    std::string records = std::string(sizeof(chunk), '\0');  // as a thread's one chunk
    std::string_view name;
  };

  /// In this order viewers list them: threads, tasks, interrupts.
  static std::uint32_t tid_of(std::uint32_t owner) noexcept {
    std::uint32_t const number = owner & platform::context_number_mask;
    if ((owner & platform::interrupt_context) != 0) return 200'000'000 + number;
    if ((owner & platform::task_context) != 0) return 100'000'000 + number;
    return std::max(number, 1U);
  }

  static std::string usual_name(std::uint32_t owner) {
    constexpr std::string_view exceptions[16] = {
        "", "Reset", "NMI", "HardFault", "MemManage",    "BusFault", "UsageFault", "SecureFault",
        "", "",      "",    "SVCall",    "DebugMonitor", "",         "PendSV",     "SysTick"};
    std::uint32_t const number = owner & platform::context_number_mask;
    if ((owner & platform::interrupt_context) != 0) {
      return number < 16 ? std::string(exceptions[number]) : join({"IRQ ", decimal(number - 16)});
    }
    if ((owner & platform::task_context) != 0) return join({"task ", decimal(number)});
    return number == 0 ? "main" : "";
  }

  void add_fact(std::string_view key, field const& fact, bool from_user) {
    into_->facts.push({fact.kind, from_user, fact.bits, into_->keep(key), into_->keep(fact.text)});
  }

  void add_names(std::string_view rest) {
    std::map<std::string_view, field> facts;  // a later one replaces an earlier
    while (!rest.empty()) {
      std::size_t const size = rest.size() >= 2 ? get_raw<std::uint16_t>(rest.data()) : 0;
      if (size == 0 || size > rest.size() - 2) {
        is_torn = true;
        break;
      }
      std::string_view const entry = rest.substr(2, size);
      rest.remove_prefix(2 + size);
      auto const kind = static_cast<entry_kind>(entry[0]);
      if (kind == entry_kind::context_name && size >= 5) {
        contexts_[get_raw<std::uint32_t>(&entry[1])].name = entry.substr(5);
      } else if (std::size_t const end = entry.find('\0', 10);
                 kind == entry_kind::fact && end != std::string_view::npos) {
        auto const type = std::min(static_cast<field_kind>(entry[1]), field_kind::text);
        facts[entry.substr(10, end - 10)] = {
            type, {}, get_raw<std::uint64_t>(&entry[2]), entry.substr(end + 1)};
      } else if (kind == entry_kind::slot && size > image_slot_size) {
        add_slot(&entry[size - image_slot_size]);
      } else if (kind != entry_kind::other) {
        into_->sites.push(view_site(entry, {}));
      }
    }
    into_->names.update(into_->sites);
    for (auto const& [key, fact] : facts) add_fact(key, fact, true);
  }

  void add_slot(char const* bytes) {
    auto const word = [bytes](std::size_t index) {
      return get_raw<std::uint64_t>(bytes + 8 * index);
    };
    std::uint64_t const tid = tid_of(static_cast<std::uint32_t>(word(2) >> 32U));
    if (word(1) != 0)
      into_->async_slots.push(
          {nullptr, word(1), tid << 32U | (word(2) & site_id_mask), word(3), 0});
  }

  /// Gives each record to its context. False at one that is cut, or of a site that the names lack.
  bool sort_records(std::string_view bytes) {
    auto const* at = reinterpret_cast<std::byte const*>(bytes.data());
    std::byte const* const end = at + bytes.size();
    std::string* records = nullptr;
    std::uint64_t epoch = 0;
    while (at != end) {
      std::byte const* const next = end_of_record(at, end);
      record found = next != nullptr ? get_raw<record>(at) : record{};
      if (found.head >= context_head) {
        records = &contexts_[found.head].records;
        epoch = std::uint64_t{found.low} << 32U;
        found.head = epoch_head;
        records->append(reinterpret_cast<char const*>(&found), sizeof found);
      } else if (next != nullptr && records != nullptr) {
        records->append(reinterpret_cast<char const*>(at), static_cast<std::size_t>(next - at));
        std::uint64_t& from = into_->totals.overwritten_until;
        if (from == 0 && found.head < epoch_head && (found.head & target_head) != target_head)
          from = epoch | found.low | ticks_present;
      } else {
        is_torn = true;
        return false;
      }
      at = next;
    }
    return true;
  }

  /// Null if it is not whole.
  std::byte const* end_of_record(std::byte const* at, std::byte const* end) {
    auto const left = static_cast<std::size_t>(end - at);
    if (left < sizeof(record)) return nullptr;
    std::uint32_t const head = get_raw<record>(at).head;
    if (head == async_end_head) return left >= sizeof(async_end) ? at + sizeof(async_end) : nullptr;
    if ((head & target_head) != site_head) return at + sizeof(record);
    std::uint32_t const index = (head & site_id_mask) - 1;
    reader_.clear();
    return index < into_->sites.size()
               ? reader_.read(into_->sites[index].schema, at + sizeof(record), end)
               : nullptr;
  }

  void add_thread(std::uint32_t owner, context const& found) {
    std::size_t const first_segment = into_->segments.size();
    into_->segments.push({reinterpret_cast<std::byte const*>(found.records.data()), 0,
                          sizeof(chunk), static_cast<std::uint32_t>(found.records.size())});
    into_->add_thread({.block = nullptr,
                       .serial = owner,
                       .events = 0,
                       .consumed = {},
                       .tid = tid_of(owner),
                       .has_strays = true},
                      first_segment,
                      found.name.empty() ? usual_name(owner) : std::string(found.name), 0, 0);
  }

  snapshot* into_;
  payload_reader reader_;
  std::map<std::uint32_t, context> contexts_;
};

/// `image` starts with a header that `is_sound`.
inline void read_image(std::string_view image, event_sink& sink, trace_notes& notes) {
  auto const header = get_raw<image_header>(image.data());
  scratch memory;
  snapshot taken(memory);
  image_snapshot const owner(image, header, taken, memory);
  bool const is_cut = image.size() < header.size;
  if (is_cut) {
    notes.push_back(join({"only ", decimal(image.size()), " of the image's ", decimal(header.size),
                          " bytes are there"}));
  } else if (owner.is_torn) {
    notes.emplace_back(
        "the image is damaged, or was copied while its program recorded; its longest whole part "
        "was read");
  }
  if (header.unnamed != 0) {
    notes.emplace_back(
        "the image's names were full, so some sites, names or facts are missing; raise NameBytes "
        "in storage::image<Bytes, NameBytes>");
  }
  decode_left_behind(taken, memory, sink, is_cut || owner.is_torn);
}

}  // namespace tracelet::analysis
