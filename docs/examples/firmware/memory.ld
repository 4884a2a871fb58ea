/* Flash and RAM that both boards have. */
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text* .rodata*) . = ALIGN(8); } > flash
  .data : { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } > ram AT > flash
  .bss : { *(.bss*) . = ALIGN(4); bss_end = .; } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
}

data_in_flash = LOADADDR(.data);
stack_top = ORIGIN(ram) + LENGTH(ram);
ENTRY(on_reset)
