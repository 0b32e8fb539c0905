// Small helpers that the other scripts share.

/**
 * Makes an element. Strings go in as text, never as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Finds an element that the page is known to have.
 * @param {ParentNode} root
 * @param {string} selector
 */
export function find(root, selector) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/**
 * Returns the offset that `keys` gives the pressed key, and stops that key from scrolling the page.
 * @param {KeyboardEvent} event
 * @param {Record<string, number | undefined>} keys
 */
export function keyOffset(event, keys) {
  const by = event.altKey || event.ctrlKey || event.metaKey ? undefined : keys[event.key];
  if (by) event.preventDefault();
  return by;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Calls `action` when `target` first becomes visible. Until then it may be collapsed, with no size.
 * @param {Element} target
 * @param {() => void} action
 */
export function whenSeen(target, action) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    action();
  });
  observer.observe(target);
}
