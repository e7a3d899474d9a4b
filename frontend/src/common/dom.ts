type Child = Node | string | false | null | undefined;

/** Create an element. A string child becomes a text node and is never parsed as HTML. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return element;
}

export function createButton(
  label: string,
  onClick: () => void,
  className = "",
): HTMLButtonElement {
  return createElement("button", { type: "button", className, onclick: onClick }, label);
}

/** Return the first match of `selector` under `root`. Throws unless it is an `elementType`. */
export function requireElement<ElementType extends Element>(
  selector: string,
  elementType: abstract new () => ElementType,
  root: ParentNode = document,
): ElementType {
  const element = root.querySelector(selector);
  if (!(element instanceof elementType)) {
    throw new Error(`No ${elementType.name} matches the selector "${selector}".`);
  }
  return element;
}
