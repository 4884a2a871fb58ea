// Mixes the calls of NVTX's payload extension with the core's.

#include <nvtx3/nvToolsExtPayload.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace {

struct message {
  int size;
  char const* pointer;
  char embedded[4];
  nvtxStringHandle_t registered;
};

std::uint64_t add_schema(nvtxDomainHandle_t domain, char const* name,
                         nvtxPayloadSchemaEntry_t text) {
  nvtxPayloadSchemaEntry_t entries[2] = {{}, text};
  entries[0].type = NVTX_PAYLOAD_ENTRY_TYPE_INT;
  nvtxPayloadSchemaAttr_t schema{};
  schema.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES;
  schema.name = name;
  schema.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC;
  schema.entries = entries;
  schema.numEntries = 2;
  return nvtxPayloadSchemaRegister(domain, &schema);
}

nvtxPayloadSchemaEntry_t message_at(std::size_t offset, std::uint64_t type,
                                    std::size_t length = 0) {
  return {NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE,
          type,
          nullptr,
          nullptr,
          length,
          offset,
          nullptr,
          nullptr};
}

}  // namespace

int main() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  if (nvtxDomainIsEnabled(domain) == 0) return 1;
  message const data{
      7, "pointer", {'f', 'u', 'l', 'l'}, nvtxDomainRegisterStringA(domain, "registered")};
  auto const payload = [&](char const* schema, nvtxPayloadSchemaEntry_t const& text) {
    return nvtxPayloadData_t{add_schema(domain, schema, text), sizeof data, &data};
  };
  nvtxPayloadData_t const
      pointer =
          payload("", message_at(offsetof(message, pointer), NVTX_PAYLOAD_ENTRY_TYPE_CSTRING)),
      embedded =
          payload("", message_at(offsetof(message, embedded), NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 4)),
      registered = payload("", message_at(offsetof(message, registered),
                                          NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE)),
      too_small = payload("schema", message_at(sizeof data - 1, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING)),
      text{NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 4, "text and more"};

  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = "step";
  for (int i = 0; i < 3; ++i) {
    nvtxDomainRangePushEx(domain, &event);
    if (nvtxRangePopPayload(domain, &pointer, 1) != 0) return 1;
  }
  event.message.ascii = "outer";
  nvtxDomainRangePushEx(domain, &event);
  for (nvtxPayloadData_t const* each : {&pointer, &embedded, &registered, &too_small}) {
    if (nvtxRangePushPayload(domain, each, 1) != 1) return 1;
    nvtxDomainRangePop(domain);
  }
  nvtxDomainRangePop(domain);

  event.message.ascii = "started";
  nvtxRangeEndPayload(domain, nvtxDomainRangeStartEx(domain, &event), nullptr, 0);
  nvtxDomainRangeEnd(domain, nvtxRangeStartPayload(domain, &text, 1));
  nvtxMarkPayload(domain, &pointer, 1);
}
