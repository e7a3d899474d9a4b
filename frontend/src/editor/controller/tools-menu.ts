import { requireElement } from "../../common/dom";

/** Make the tools a menu that a button opens. It is not a popover, which Safari 16 lacks. */
export function initToolsMenu(): void {
  const menu = requireElement("#tools", HTMLElement);
  const toggleButton = requireElement("#tools-toggle", HTMLButtonElement);
  const isOpen = () => menu.classList.contains("open");
  const setOpen = (shouldOpen: boolean) => {
    if (!shouldOpen && menu.matches(":focus-within")) toggleButton.focus();
    menu.classList.toggle("open", shouldOpen);
    toggleButton.ariaExpanded = String(shouldOpen);
  };

  toggleButton.addEventListener("mousedown", (event) => event.preventDefault());
  toggleButton.addEventListener("click", () => {
    setOpen(!isOpen());
    if (isOpen() && toggleButton.matches(":focus")) menu.querySelector("button")?.focus();
  });
  // The capture phase closes the menu before its command runs, which may move the focus.
  menu.addEventListener("click", () => isOpen() && setOpen(false), { capture: true });
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const isInside = target instanceof Element && target.closest("#tools, #tools-toggle");
      if (isOpen() && !isInside) setOpen(false);
    });
  }
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !isOpen()) return;
    event.preventDefault();
    setOpen(false);
  };
  document.addEventListener("keydown", closeOnEscape, { capture: true });
  // On a wider screen the menu is a sidebar, and the button has no size.
  new ResizeObserver(() => toggleButton.offsetWidth || setOpen(false)).observe(toggleButton);
}
