import { requireElement } from "../common/dom";

const TARGET_VIEWPORT_FRACTION = 0.25;

/** Return the y coordinate below the sticky elements that cover the text. */
export function getVisibleTop(): number {
  const video = document.querySelector("#video-panel");
  const isVideoSticky = video && getComputedStyle(video).position === "sticky";
  const cover = isVideoSticky ? video : requireElement(".reader-toolbar", HTMLElement);
  return parseFloat(getComputedStyle(cover).top) + cover.getBoundingClientRect().height;
}

export function isInViewport({ top, bottom }: DOMRect): boolean {
  return bottom > getVisibleTop() && top < innerHeight;
}

/** Unlike `scrollIntoView`, this never scrolls the page that embeds this one. */
export function scrollToRectangle({ top }: DOMRect, isAnimated = false): void {
  const visibleTop = getVisibleTop();
  const isSmooth = isAnimated && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  scrollBy({
    top: top - visibleTop - (innerHeight - visibleTop) * TARGET_VIEWPORT_FRACTION,
    behavior: isSmooth ? "smooth" : "instant",
  });
}
