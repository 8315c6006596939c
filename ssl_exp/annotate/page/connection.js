// The two calls to the server, and what to do while it does not answer.

const RETRY_MS = 1000;
const TIMEOUT_MS = 10000;

// A reload keeps the tab's name, and so its row. A duplicated tab copies the storage, so the name
// lies there only while no page is open.
const tab = sessionStorage.getItem("tab") ?? crypto.randomUUID();
sessionStorage.removeItem("tab");
addEventListener("pageshow", () => sessionStorage.removeItem("tab"));
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));

/** The server answered, but not with a screen. Sending the same again would not help. */
export class Refused extends Error {}

async function post(call, fields) {
  const response = await fetch(call, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ tab, ...fields }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response.json();
  // After a 403, another command has taken the port: this link's server is gone.
  throw response.status === 403 ? new Error() : new Refused(await response.text());
}

export const look = (place) => post("look", place);

/** Sends the action until it is answered. Its id keeps the server from doing it twice. */
export async function act(action, onFailure) {
  const id = crypto.randomUUID();
  for (;;) {
    try {
      return await post("act", { id, ...action });
    } catch (error) {
      if (error instanceof Refused) throw error;
      onFailure();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}
