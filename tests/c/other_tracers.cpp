#include <tracelet/tracelet.hpp>

// C's functions ignore namespaces, so only one tracer can have them. The other has its class made.
TRACELET_DEFINE_C(tracelet::tracer<tracelet::storage::null, tracelet::filter::all>);

using unswitched = tracelet::tracer<tracelet::filter::all, tracelet::storage::fixed<>>;
template class tracelet::detail::c_events<unswitched::policies>;
template struct tracelet::detail::c_calls<unswitched>;
