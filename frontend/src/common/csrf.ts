/** Read the cookie for each request, since a login in another tab rotates the token. */
export function getCsrfToken(): string {
  return /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}
