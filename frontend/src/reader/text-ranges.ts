import { createElement } from "../common/dom";

/** UTF-16 offsets into an element's `textContent`, which marking does not change. */
export interface TextSpan {
  startOffset: number;
  endOffset: number;
}

/** Return a range for each text node of `element` that `span` overlaps. */
export function createTextRanges(element: Element, span: TextSpan): Range[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let nodeOffset = 0; nodeOffset < span.endOffset && walker.nextNode();) {
    const node = walker.currentNode as Text;
    if (nodeOffset + node.length > span.startOffset) {
      const range = new Range();
      range.setStart(node, Math.max(span.startOffset - nodeOffset, 0));
      range.setEnd(node, Math.min(span.endOffset - nodeOffset, node.length));
      ranges.push(range);
    }
    nodeOffset += node.length;
  }
  return ranges;
}

/** Return the viewport rectangles that `span` occupies. */
export function getTextRectangles(element: Element, span: TextSpan): DOMRect[] {
  return createTextRanges(element, span).flatMap((range) => Array.from(range.getClientRects()));
}

/** Return the part of the text of `element` that `range`, which must intersect it, covers. */
export function intersectRange(element: Element, range: Range): TextSpan {
  const computeOffset = (node: Node, offset: number) => {
    const prefix = new Range();
    prefix.setStart(element, 0);
    // A boundary before `element` collapses the range.
    prefix.setEnd(node, offset);
    return element.contains(node) ? prefix.toString().length : prefix.collapsed ? 0 : Infinity;
  };
  return {
    startOffset: computeOffset(range.startContainer, range.startOffset),
    endOffset: computeOffset(range.endContainer, range.endOffset),
  };
}

export function markText(element: Element, span: TextSpan, className: string): HTMLElement[] {
  return createTextRanges(element, span).map((range) => {
    const mark = createElement("mark", { className });
    range.surroundContents(mark);
    return mark;
  });
}

export function removeMarks(root: Element, className: string): void {
  for (const mark of root.querySelectorAll(`mark.${className}`)) {
    mark.replaceWith(...mark.childNodes);
  }
  root.normalize();
}
