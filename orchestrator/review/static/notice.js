// One line at the foot of the page, to say what has just happened.

const notice = document.getElementById("notice");
let timer;

export function say(words, tone = "good") {
  notice.textContent = words;
  notice.className = tone;
  clearTimeout(timer);
  timer = setTimeout(() => notice.replaceChildren(), tone === "error" ? 15000 : 5000);
}

/** Resolves to the server's JSON, or rejects with its own words. */
export async function post(address, body) {
  const json = body instanceof FormData ? {} : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(address, { method: "POST", body, ...json }).catch(() => {
    throw new Error("orch review has stopped. Start it again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.problems.join("\n"));
  return answer;
}
