import "./video.css";
import type { EditorContext } from "../context";
import { VideoPanel } from "./video-panel";

/** Show the recording's video. The page has no panel if the recording is known to have none. */
export function installVideo({ player }: EditorContext): void {
  const element = document.querySelector<HTMLElement>("#video-panel");
  if (!element) return;
  new VideoPanel(element, player);
  const root = document.documentElement;
  const publishHeight = () => {
    root.style.setProperty("--video-panel-height", `${element.offsetHeight}px`);
  };
  publishHeight();
  new ResizeObserver(publishHeight).observe(element);
}
