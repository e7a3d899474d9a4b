import "./reader.css";
import { requireElement } from "../common/dom";
import { Player } from "../editor/playback/player";
import { VideoPanel } from "../editor/video/video-panel";
import { CitationDialog } from "./citation-dialog";
import { Paragraph, selectByTime } from "./paragraphs";
import { PlaybackTracker } from "./playback-tracker";
import { scrollToRectangle } from "./scrolling";
import { SearchBar } from "./search-bar";
import { markText } from "./text-ranges";

/** Play from a clicked word, time stamp or chapter. */
function initClickToPlay(root: HTMLElement, paragraphs: Paragraph[], player: Player): void {
  root.addEventListener("click", (event) => {
    const { target, clientX, clientY } = event;
    if (!(target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const link = target.closest("a.play-link");
    let time: number | undefined;
    if (link) {
      time = Number(link.closest<HTMLElement>("[data-start]")?.dataset.start);
      if (!link.closest("#chapters")) event.preventDefault();
    } else if (target.closest(".text") && getSelection()?.isCollapsed) {
      const paragraph = paragraphs.find(({ element }) => element.contains(target));
      time = paragraph?.findWordAtPoint(clientX, clientY)?.start;
    }
    if (time === undefined) return;
    player.seekTo(time);
    player.play();
  });
}

/** Open the editor at the player's time. */
function initEditorLink(player: Player): void {
  const link = document.querySelector<HTMLAnchorElement>("#editor-link");
  link?.addEventListener("click", () => {
    if (player.currentTime) link.search = `view=editor&t=${player.currentTime.toFixed(2)}`;
  });
}

/** Collapse the sidebar's sections where they precede the text, except in print. */
function initSidebar(root: HTMLElement): void {
  const sidebar = requireElement(".reader-sidebar", HTMLElement, root);
  const sections = [...sidebar.querySelectorAll("details")];
  if (getComputedStyle(sidebar).position !== "sticky") {
    for (const section of sections) section.open = false;
  }
  let closedSections: HTMLDetailsElement[] = [];
  addEventListener("beforeprint", () => {
    closedSections = sections.filter((section) => !section.open);
    for (const section of closedSections) section.open = true;
  });
  addEventListener("afterprint", () => {
    for (const section of closedSections) section.open = false;
  });
}

function initTierToggles(root: HTMLElement, searchBar: SearchBar): void {
  for (const checkbox of root.querySelectorAll<HTMLInputElement>(".tier-toggles input")) {
    checkbox.addEventListener("change", () => {
      const selector = `.translation[data-tier="${checkbox.value}"]`;
      for (const element of root.querySelectorAll<HTMLElement>(selector)) {
        element.hidden = !checkbox.checked;
      }
      searchBar.searchText(undefined, false);
    });
  }
}

/** Seek to the parameter `t`, and mark the words from there to `end`. */
function showPassage(paragraphs: Paragraph[], player: Player, tracker: PlaybackTracker): void {
  const parameters = new URLSearchParams(location.search);
  const [start, end] = [parameters.get("t"), parameters.get("end")].map((value) =>
    parseFloat(value ?? ""),
  ) as [number, number];
  if (!Number.isFinite(start)) return;
  player.seekTo(start);
  const excerpts = end > start ? selectByTime(paragraphs, { start, end }) : [];
  const [firstMark] = excerpts.flatMap((excerpt) =>
    markText(excerpt.paragraph.textElement, excerpt, "cited"),
  );
  // The anchor is for readers without JavaScript. The browser would scroll back to it.
  document.querySelector("#passage")?.removeAttribute("id");
  if (firstMark) scrollToRectangle(firstMark.getBoundingClientRect());
  else tracker.scrollToHighlight();
}

function initReader(root: HTMLElement): void {
  root.classList.add("interactive");
  const audio = requireElement("audio", HTMLAudioElement, root);
  const transcript = requireElement("#transcript", HTMLElement, root);
  const toolbar = requireElement(".reader-toolbar", HTMLElement, root);
  const paragraphs = [...transcript.querySelectorAll<HTMLElement>(".paragraph")].map(
    (element) => new Paragraph(element),
  );
  const showAudioError = () => {
    requireElement("#audio-error", HTMLElement).hidden = !audio.error;
  };
  for (const type of ["error", "loadeddata"]) audio.addEventListener(type, showAudioError);
  showAudioError();
  new ResizeObserver(() => {
    root.style.setProperty("--toolbar-height", `${toolbar.offsetHeight}px`);
  }).observe(toolbar);

  const player = new Player(audio, Number(root.dataset.duration));
  const tracker = new PlaybackTracker(transcript, paragraphs, player);
  const searchBar = new SearchBar(transcript);
  new CitationDialog(paragraphs);
  const videoElement = root.querySelector<HTMLElement>("#video-panel");
  // A third-party frame may have no access to localStorage.
  if (videoElement) new VideoPanel(videoElement, player, null);
  initClickToPlay(root, paragraphs, player);
  initEditorLink(player);
  initSidebar(root);
  initTierToggles(root, searchBar);
  showPassage(paragraphs, player, tracker);
  const parameters = new URLSearchParams(location.search);
  const query = parameters.get("q");
  if (query) searchBar.searchText(query, !parameters.has("t"));
}

initReader(requireElement(".reader", HTMLElement));
