// What the page's modules pass to each other.

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean>;

interface Frame {
  label: string; depth: number; start: number; width: number; used: number; children: Frame[];
  name: number; calls: number; merged: number; sampled: number;
  parent?: Frame; row?: NameRow;
  /** Of the frames that this one stands for. */
  widest?: Frame;
}

interface Column {
  title: string; help: string;
  /** What it sorts by, after `rank`. A row without it has no `cell`. */
  value(row: NameRow): number | string | null | undefined;
  rank?(row: NameRow): number;
  cell(row: NameRow): HTMLElement;
}

interface Kind {
  name: string; rowName: string; place: number; isUnfinished: boolean; colour: number;
}

/** A span, several merged ones, or the time for which a counter's sample holds. */
interface Item {
  row: Row; start: number; end: number; length: number; kind: Kind; spans: number;
  /** A span's self time, merged spans' time, or a sample's value. */
  value: number;
  details?: SpanDetails;
}

interface Row { track: Track; level: number; items: Item[]; }
interface Track { name: string; place: number; rows: Row[]; counter?: Counter; }

interface Timeline {
  run: number; data: TimelineData; kinds: Kind[]; tracks: Track[]; rows: Row[];
}

/** A stripe across the timeline: a row, or without one its track's title. */
interface Band { top: number; height: number; track: Track; row?: Row; }

/** Something to outline. */
interface Mark { place: Place; role: 'call' | 'guilty' | 'linked' | 'stage'; }

/** A canvas that is being drawn, in CSS pixels. */
interface Surface {
  pen: CanvasRenderingContext2D; width: number; height: number; x(time: number): number;
}
