import { getCsrfToken } from "../../common/csrf";

const REQUEST_TIMEOUT_MS = 60_000;
const TRANSIENT_STATUSES = [0, 401, 408, 429];

export class ApiError extends Error {
  /** `status` is 0 if no response arrived. */
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterSeconds = 0,
  ) {
    super(message);
  }

  /** Whether the same request can succeed later. */
  get isTransient(): boolean {
    return TRANSIENT_STATUSES.includes(this.status) || this.status >= 500;
  }
}

/** Whether `error` is an API error that no retry will fix. */
export const isPermanentError = (error: unknown): error is ApiError =>
  error instanceof ApiError && !error.isTransient;

/** Send a request to `/api/${path}` and return the JSON body. Throws `ApiError` on any failure. */
export async function requestJson<ResponseBody>(
  method: string,
  path: string,
  body?: object,
  keepalive = false,
): Promise<ResponseBody> {
  try {
    const response = await fetch(`/api/${path}`, {
      method,
      // Only a GET without custom headers can reuse the page's preload of the transcript.
      headers:
        method === "GET"
          ? {}
          : { "Content-Type": "application/json", "X-CSRFToken": getCsrfToken() },
      body: body && JSON.stringify(body),
      keepalive,
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    if (response.ok) {
      return (response.status === 204 ? null : await response.json()) as ResponseBody;
    }
    const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
    const message = detail ?? gettext("The server could not do that. Try again in a while.");
    throw new ApiError(response.status, message, Number(response.headers.get("Retry-After")));
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(0, gettext("There is no connection to the server."));
  }
}
