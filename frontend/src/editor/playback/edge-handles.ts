import { createElement } from "../../common/dom";
import type { TimeRange } from "../model/types";

const MIN_RANGE_SECONDS = 0.1;
// A finger moves further than a mouse during a click.
const DRAG_THRESHOLD_PX = { mouse: 6, touch: 16 };

export const isDrag = ({ clientX, pointerType }: PointerEvent, startX: number) =>
  Math.abs(clientX - startX) >= DRAG_THRESHOLD_PX[pointerType === "mouse" ? "mouse" : "touch"];

/** Converts between times in seconds and pixels of the waveform. */
export interface TimeScale {
  getX(time: number): number;
  getTime(clientX: number): number;
}

/** The two handles in the waveform that drag the edges of the current sentence. */
export class EdgeHandles {
  private readonly handles = { start: this.createHandle("start"), end: this.createHandle("end") };
  private range: TimeRange | undefined;
  private onDrop: ((range: TimeRange) => void) | undefined;
  /** `range` stays undefined until the pointer has moved far enough. */
  private drag: { startX: number; range?: TimeRange } | undefined;

  constructor(
    container: HTMLElement,
    private readonly scale: TimeScale,
  ) {
    container.append(this.handles.start, this.handles.end);
  }

  get isDragging(): boolean {
    return !!this.drag;
  }

  /** Show the handles at `range`, or hide them. A drag in progress keeps its own sentence. */
  setRange(range: TimeRange | undefined, onDrop: (range: TimeRange) => void): void {
    if (!this.drag) [this.range, this.onDrop] = [range, onDrop];
    this.render();
  }

  render(): void {
    const range = this.drag?.range ?? this.range;
    for (const edge of ["start", "end"] as const) {
      this.handles[edge].hidden = !range;
      if (range) this.handles[edge].style.translate = `${this.scale.getX(range[edge])}px`;
    }
  }

  private createHandle(edge: keyof TimeRange): HTMLElement {
    const handle = createElement("div", {
      className: `edge-handle ${edge}`,
      hidden: true,
      title: gettext("Drag to move this edge of the sentence"),
    });
    handle.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      event.stopPropagation();
      handle.setPointerCapture(event.pointerId);
      this.drag = { startX: event.clientX };
    });
    handle.addEventListener("pointermove", (event) => this.moveEdge(edge, event));
    handle.addEventListener("pointerup", () => this.finishDrag(this.drag?.range));
    handle.addEventListener("pointercancel", () => this.finishDrag(undefined));
    return handle;
  }

  private moveEdge(edge: keyof TimeRange, event: PointerEvent): void {
    const { drag, range, scale } = this;
    if (!drag || !range || !(drag.range ?? isDrag(event, drag.startX))) return;
    const time = Math.max(
      0,
      range[edge] + scale.getTime(event.clientX) - scale.getTime(drag.startX),
    );
    drag.range =
      edge === "start"
        ? { start: Math.min(time, range.end - MIN_RANGE_SECONDS), end: range.end }
        : { start: range.start, end: Math.max(time, range.start + MIN_RANGE_SECONDS) };
    this.render();
  }

  private finishDrag(range: TimeRange | undefined): void {
    this.drag = undefined;
    if (range) this.onDrop?.(range);
    this.render();
  }
}
