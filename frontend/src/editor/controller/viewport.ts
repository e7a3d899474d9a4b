import { EditorView } from "@codemirror/view";
import { requireElement } from "../../common/dom";
import type { TranscriptView } from "../view/transcript-view";

/** In a lower visual viewport, everything but the text and the buttons is hidden. */
const SHORT_VIEWPORT_HEIGHT_PX = 512;
const SCROLL_MARGIN_PX = 16;

/**
 * Publish the heights of the player bar and the on-screen keyboard to CSS, and keep the caret above
 * both. Safari's keyboard shrinks only the visual viewport, which no media query or unit reflects.
 */
export function observeViewport(view: TranscriptView): void {
  const { editorView } = view;
  const playerBar = requireElement("#player-bar", HTMLElement);
  const root = document.documentElement;
  new ResizeObserver(() => {
    root.style.setProperty("--player-bar-height", `${playerBar.offsetHeight}px`);
  }).observe(playerBar);
  view.addExtension(
    EditorView.coveredMargins.of(() => ({
      elt: editorView.dom,
      top: parseFloat(getComputedStyle(root).scrollPaddingTop),
      bottom: playerBar.getBoundingClientRect().top - SCROLL_MARGIN_PX,
    })),
  );
  const viewport = visualViewport;
  if (!viewport) return;

  const publishViewport = () => {
    // Pinch zoom shrinks the visual viewport too, and must not move anything.
    const isZoomed = viewport.scale > 1.01;
    const height = isZoomed ? root.clientHeight : viewport.height;
    const keyboardHeight = isZoomed ? 0 : root.clientHeight - height - viewport.offsetTop;
    root.style.setProperty("--keyboard-height", `${Math.max(0, Math.floor(keyboardHeight))}px`);
    root.style.setProperty("--viewport-height", `${Math.floor(height)}px`);
    root.classList.toggle("short-viewport", height < SHORT_VIEWPORT_HEIGHT_PX);
  };
  let previousHeight = viewport.height;
  viewport.addEventListener("scroll", publishViewport);
  viewport.addEventListener("resize", () => {
    publishViewport();
    // A browser's toolbar also changes the height while the user scrolls, but by less.
    const hasKeyboardOpened = viewport.height < 0.8 * previousHeight && viewport.scale <= 1.01;
    previousHeight = viewport.height;
    if (hasKeyboardOpened && editorView.hasFocus) {
      const effects = EditorView.scrollIntoView(editorView.state.selection.main.head);
      editorView.dispatch({ effects });
    }
  });
  publishViewport();
}
