// Takes Regroup's requests from files. Whoever removes a request's file owns it,
// so one that Regroup gave up on is never carried out.
import fs from "node:fs"
import { inRunDir, isSummary, newID, readJSON, writeJSON } from "./shared.js"

export class Requests {
  #queue = Promise.resolve()
  // The newest delivery, until the turn that it joined has ended.
  #delivered

  constructor(api, view, hooks) {
    this.api = api
    this.view = view
    this.hooks = hooks
  }

  // Returns the function that stops it.
  listen() {
    const take = () => (this.#queue = this.#queue.then(() => this.#takeAll()).catch(() => {}))
    try {
      const watcher = fs.watch(inRunDir("requests"), take).on("error", () => {})
      take()
      return () => watcher.close()
    } catch {
      // The user's inotify instances are used up.
      const timer = setInterval(take, 250)
      return () => clearInterval(timer)
    }
  }

  async #takeAll() {
    for (const name of fs.readdirSync(inRunDir("requests")).sort()) {
      if (!name.endsWith(".ask")) continue
      const file = inRunDir("requests", name)
      const request = readJSON(file)
      fs.unlinkSync(file)
      const answered = this.#carryOut(request)
        .catch((err) => ({ error: String(err?.data?.message ?? err?.message ?? err) }))
        .then((answer) => writeJSON(file.replace(/ask$/, "answer"), answer))
      if (request.kind === "deliver") await answered
      else answered.catch(() => {})
    }
  }

  async #carryOut({ kind, session, text }) {
    if (!this.view.shows(session)) return { notNow: "it does not show the session" }
    // Anything new would make the user's /undo final.
    if (this.api.state.session.get(session)?.revert) return { notNow: "an undo is pending" }
    return kind === "deliver" ? this.#deliver(session, text) : this.#compact(session, text)
  }

  async #deliver(sessionID, text) {
    if (this.hooks.keep) return { notNow: "it is compacting" }
    const messageID = newID("msg")
    const parts = [{ id: newID("prt"), type: "text", text, metadata: { regroup: "message" } }]
    this.#delivered = { sessionID, messageID, parts }
    await this.#prompt(this.#delivered)
    for (let pause = 10; pause < 8000; pause *= 1.3) {
      const { data } = await this.api.client.session.message({ sessionID, messageID })
      if (data?.parts.length) return {}
      await new Promise((resolve) => setTimeout(resolve, pause))
    }
    return { error: "OpenCode took the message and did not store it" }
  }

  #prompt(message) {
    const { agent, model, variant } = this.view.selection()
    return this.api.client.session.promptAsync({ ...message, agent, model, variant }, { throwOnError: true })
  }

  // A turn that is broken off, or was just ending, leaves a queued message unanswered.
  // The same ids again start its turn, and add nothing.
  turnEnded(sessionID, failed) {
    const message = this.#delivered
    if (message?.sessionID !== sessionID || this.api.state.session.messages(sessionID).at(-1)?.id !== message.messageID) return
    this.#delivered = undefined
    if (!failed) this.#prompt(message).catch(() => {})
  }

  async #compact(sessionID, keep) {
    if (this.view.busy(sessionID)) return { notNow: "it is in a turn" }
    const { client } = this.api
    const since = Date.now()
    this.hooks.keep = keep
    try {
      await client.session.summarize({ sessionID, ...this.view.selection().model }, { throwOnError: true })
    } finally {
      this.hooks.keep = ""
    }
    const { data } = await client.session.messages({ sessionID, limit: 20 }, { throwOnError: true })
    const summary = data.findLast(({ info }) => info.summary === true && info.time.created >= since)?.info
    if (!summary || !isSummary(summary)) return { error: `the model wrote no summary (${summary?.error?.name ?? "no answer"})` }
    await this.hooks.compacted(this.view.event("compacted"), summary.parentID)
    return {}
  }
}
