#pragma once

#include <nvtx3/nvToolsExtPayload.h>

#include <algorithm>
#include <optional>
#include <span>
#include <tracelet/record/values.hpp>

#include "registry.hpp"

namespace tracelet::nvtx {

/// The layouts of NVTX's structured payloads, as far as they tell an event's message.
class payload_schemas {
 public:
  /// The schema's id, or 0.
  std::uint64_t add(nvtxDomainHandle_t domain, nvtxPayloadSchemaAttr_t const* given) noexcept {
    if (given == nullptr) return 0;
    auto const has = [&](std::uint64_t field) { return (given->fieldMask & field) != 0; };
    std::uint64_t const id = has(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID) && given->schemaId != 0
                                 ? given->schemaId
                                 : next_id_.fetch_add(1, std::memory_order_relaxed);
    char const* const name = has(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME) ? given->name : nullptr;
    return schemas_.add(name, domain, id, message_in(*given)) != nullptr ? id : 0;
  }

  /// Calls `use` with attributes that have the payloads' message, or else a schema's name.
  auto with_attributes(nvtxDomainHandle_t domain, nvtxPayloadData_t const* payloads,
                       std::size_t count, auto const& use) const noexcept {
    char copy[detail::text_limit + 8];  // past the limit, so that a cut is marked
    nvtxEventAttributes_t event{};
    for (nvtxPayloadData_t const& data : std::span(payloads, payloads != nullptr ? count : 0)) {
      schema const* const known = schemas_.find(
          [&](schema const& s) { return s.id == data.schemaId && s.domain == domain; });
      if (known != nullptr && known->message && read_message(data, *known->message, copy, event))
        break;
      if (is_text(data.schemaId) && event.messageType == NVTX_MESSAGE_UNKNOWN)
        read_message(data, {layout::embedded, 0, data.size}, copy, event);
      if (known != nullptr && *known->text != '\0' && event.messageType == NVTX_MESSAGE_UNKNOWN)
        set_text(event, known->text);
    }
    if (event.messageType == NVTX_MESSAGE_UNKNOWN) set_text(event, "(payload)");
    return use(&std::as_const(event));
  }

 private:
  enum class layout : std::uint8_t { embedded, pointer, registered };

  struct message_place {
    layout kind;
    std::uint64_t offset, length;
  };

  struct schema {
    char const* text;  // its name
    nvtxDomainHandle_t domain;
    std::uint64_t id;
    std::optional<message_place> message;
  };

  static bool is_text(std::uint64_t type) noexcept {
    return type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING || type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8;
  }

  static std::optional<message_place> message_in(nvtxPayloadSchemaAttr_t const& given) noexcept {
    for (auto const& entry :
         std::span(given.entries, given.entries != nullptr ? given.numEntries : 0)) {
      // Without an offset, a later entry's place depends on the layout of all before it.
      bool const is_placed = entry.offset != 0 || &entry == given.entries;
      if ((entry.flags & NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE) == 0 || !is_placed) continue;
      if (entry.type == NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE)
        return message_place{layout::registered, entry.offset, sizeof(nvtxStringHandle_t)};
      if (!is_text(entry.type)) continue;
      std::uint64_t const length = entry.arrayOrUnionDetail;
      switch (entry.flags & ~std::uint64_t{NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE}) {
        case 0:
          if (length == 0) return message_place{layout::pointer, entry.offset, sizeof(char const*)};
          [[fallthrough]];
        case NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE:
          return message_place{layout::embedded, entry.offset, length};
        case NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED:
          return message_place{layout::embedded, entry.offset, SIZE_MAX};
        default: break;
      }
    }
    return std::nullopt;
  }

  static void set_text(nvtxEventAttributes_t& event, char const* text) noexcept {
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = text;
  }

  /// False if the payload is too small to have it. Embedded text may lack its end, so it is copied.
  static bool read_message(nvtxPayloadData_t const& data, message_place place, std::span<char> copy,
                           nvtxEventAttributes_t& event) noexcept {
    if (data.payload == nullptr || place.offset >= data.size) return false;
    char const* const bytes = static_cast<char const*>(data.payload) + place.offset;
    std::uint64_t const room = data.size - place.offset;
    if (place.kind == layout::embedded) {
      std::size_t const size =
          ::strnlen(bytes, std::min<std::uint64_t>({room, place.length, copy.size() - 1}));
      std::memcpy(copy.data(), bytes, size);
      copy[size] = '\0';
      set_text(event, copy.data());
      return true;
    }
    if (room < place.length) return false;
    event.messageType =
        place.kind == layout::pointer ? NVTX_MESSAGE_TYPE_ASCII : NVTX_MESSAGE_TYPE_REGISTERED;
    std::memcpy(&event.message, bytes, sizeof event.message);
    return true;
  }

  hooks::registry<schema> schemas_;
  std::atomic<std::uint64_t> next_id_ = NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START;
};

}  // namespace tracelet::nvtx
