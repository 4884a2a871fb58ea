#pragma once

#include <tracelet/output/byte_sink.hpp>
#include "analysis/base/notes.hpp"

#include "common/subcommand.hpp"

#include "common/library.hpp"

namespace tracelet::cli {

/// Results go here, and nothing else.
byte_sink& standard_output();
/// Throws if the results could not be written, unless their reader has merely gone.
void finish_standard_output();
/// False if the results' reader has gone.
bool flush_standard_output();

/// The lines of standard output's terminal, or 0 if it is none that takes escapes.
std::size_t screen_height();

/// Puts `frame` in the place of the last one. Lines that are too long are cut.
void redraw_screen(std::string_view frame, bool is_first);

/// Whether standard output is a terminal, and the user has not asked for no colour.
bool wants_colour();

/// One line on stderr, in which users' text is harmless.
void print_note(std::string_view text);
/// Prints the library's notes so. If stderr is a terminal, it also shows how far a long read has
/// got.
listener& console();

}  // namespace tracelet::cli
