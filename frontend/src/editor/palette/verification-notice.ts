import { createElement } from "../../common/dom";
import type { Alphabet } from "./alphabet";

/** Build the notice of what verification ignores, which "Checked" therefore does not cover. */
export function buildVerificationNotice({ confusable, silent }: Alphabet): HTMLElement {
  const buildItem = (label: string, letters: string) =>
    letters && createElement("li", {}, `${label} `, createElement("bdi", {}, letters));
  const summary = gettext("The check cannot hear tone. “Checked” does not cover tone marks.");
  return createElement(
    "details",
    { id: "verification-notice", className: "notice info" },
    createElement("summary", {}, summary),
    createElement("p", {}, gettext("Listen for these yourself, because the check ignores them:")),
    createElement(
      "ul",
      {},
      createElement(
        "li",
        {},
        gettext(
          "Tone and stress, and any accent or apostrophe that the letter table does not list.",
        ),
      ),
      buildItem(
        gettext("The difference between these letters:"),
        confusable.map((group) => group.join(" / ")).join("; "),
      ),
      buildItem(gettext("Letters that can be silent:"), silent.join(", ")),
    ),
  );
}
