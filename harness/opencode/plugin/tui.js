// The TUI plugin follows the session on screen. It keeps state.json for Regroup
// to read, tells Regroup's hook of each event, and takes Regroup's requests.
import { createEffect, createSignal, getOwner, untrack } from "solid-js"
import { Hooks } from "./hooks.js"
import { Requests } from "./requests.js"
import { hiddenPart, inRunDir, isSummary, openChannel, owner, readJSON, within, writeJSON } from "./shared.js"
import { View } from "./view.js"

// OpenCode takes each of these for an order to exit, and then exits as after /exit.
const exitSignals = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGABRT", "SIGBUS", "SIGPIPE", "SIGTERM"]

class Seat {
  #started = false
  #ended = false
  #signalled = false
  #homeSince = Infinity
  #written = ""
  #announced = ""
  #onShown = () => {}

  constructor(api, launch) {
    this.api = api
    this.launch = launch
    this.view = new View(api, launch)
    this.hooks = new Hooks(api, launch)
    this.requests = new Requests(api, this.view, this.hooks)
    this.#write({ pid: process.pid, starting: true })
    // Reading `changes` in an effect makes `changed` run it again.
    ;[this.changes, this.changed] = createSignal(undefined, { equals: false })
  }

  // Runs inside the TUI's tree, once the screen takes keys.
  mount() {
    const contexts = getOwner()?.context ?? {}
    this.view.local = Object.getOwnPropertySymbols(contexts)
      .map((key) => contexts[key])
      .find((value) => value?.agent?.current && value.model?.current && value.permission)
    createEffect(() => {
      this.changes()
      if (!this.#ended && this.#start()) this.#follow()
    })
  }

  // The prompt box takes its agent and model from the last prompt, so nothing is true before that is loaded.
  #start() {
    if (this.#started) return true
    const { route, state } = this.api
    if (!state.ready || this.hasMessages === undefined) return false
    if (route.current.name === "session") {
      const id = route.current.params.sessionID
      if (!this.view.rootOf(id) || (this.hasMessages && !state.session.messages(id).length)) return false
    }
    queueMicrotask(() => {
      if (this.#started) return
      this.#started = true
      if (this.launch.model) this.view.local?.model.set(this.launch.model)
      this.api.lifecycle.onDispose(this.requests.listen())
      this.changed()
    })
    return false
  }

  #follow() {
    const { view } = this
    const before = view.session
    const route = this.api.route.current
    if (route.name === "home") {
      if (before || this.#homeSince === Infinity) this.#homeSince = Date.now()
      view.session = undefined
    } else if (route.name === "session") {
      view.session = view.rootOf(route.params.sessionID) ?? before
    }
    const state = view.state()
    this.#write(state)

    const news = JSON.stringify([state.session, state.agent, state.auto, state.model, state.permission, state.question, state.retry?.message])
    if (news === this.#announced) return
    this.#announced = news
    untrack(() => {
      if (!view.session || view.shows(before?.id)) return this.hooks.run(view.event("changed"))
      const fresh = !before && view.session.time.created >= this.#homeSince
      this.hooks.run(view.event(fresh ? "cleared" : "resumed"))
      if (fresh && this.launch.name) this.api.client.session.update({ sessionID: view.session.id, title: this.launch.name }).catch(() => {})
      this.#onShown()
    })
  }

  #write(state) {
    const text = JSON.stringify(state)
    if (text === this.#written) return
    try {
      writeJSON(inRunDir("state.json"), state)
      this.#written = text
    } catch {
      // A full disk must not take the screen down. The next change tries again.
    }
  }

  onStatus({ sessionID, status }) {
    const { view } = this
    const was = view.statuses.get(sessionID)
    if (status.type === "idle") view.statuses.delete(sessionID)
    else view.statuses.set(sessionID, status)
    // Each new try makes the status "busy" again.
    if (status.type === "retry") view.retries.set(sessionID, { message: status.message, at: Date.now(), next: status.next })
    if (status.type === "idle") view.retries.delete(sessionID)
    if (!was && status.type !== "idle") view.failures.delete(sessionID)
    this.changed()
    if (!was || status.type !== "idle" || !view.shows(sessionID)) return
    const background = view.working().map((id) => `subagent: ${this.api.state.session.get(id).title}`)
    this.hooks.run({ ...view.event("turn_ended"), background })
    // The TUI takes events in batches, so its list of messages may be one behind.
    setTimeout(() => !this.#ended && !view.busy(sessionID) && this.requests.turnEnded(sessionID, view.failures.has(sessionID)), 100)
  }

  onError({ sessionID, error }) {
    if (!sessionID || !error || ["MessageAbortedError", "ContextOverflowError"].includes(error.name)) return
    const { statusCode, message, responseBody, responseHeaders } = error.data ?? {}
    const data = { statusCode, message, responseBody: responseBody?.slice(0, 4096), responseHeaders: { "retry-after": responseHeaders?.["retry-after"] } }
    this.view.failures.set(sessionID, { at: Date.now(), error: { name: error.name, data } })
    this.changed()
  }

  // A prompt is a turn from now on, although OpenCode says so a moment later.
  #expectTurn(sessionID) {
    if (this.view.busy(sessionID)) return
    const status = { type: "busy" }
    this.onStatus({ sessionID, status })
    // Another plugin's prompt may start no turn.
    setTimeout(() => this.view.statuses.get(sessionID) === status && this.onStatus({ sessionID, status: { type: "idle" } }), 20000)
  }

  // Answers the server plugin.
  async answer({ event, sessionID, messageID }) {
    const { view, hooks } = this
    // The first prompt of a new session is sent just before the screen moves to it.
    if (event === "prompted" && !view.session && !this.api.state.session.get(sessionID)?.parentID) {
      await within(3000, new Promise((resolve) => (this.#onShown = resolve)))
    }
    if (!view.shows(sessionID)) return undefined
    if (event === "prompted") this.#expectTurn(sessionID)
    return hooks[event](view.event(event), messageID)
  }

  onSignal = () => (this.#signalled = true)

  async dispose() {
    this.#ended = true
    const { view, hooks, api } = this
    if (!this.#signalled) {
      if (api.renderer.isDestroyed) return within(4000, hooks.run(view.event("quit")))
      // The user has switched the plugin off.
      return this.#write({ pid: process.pid, off: true })
    }
    // OpenCode is about to close the turn exactly as if the user had interrupted it.
    const sessionID = view.session?.id
    const mark = async () => {
      // The TUI's own list may not have the turn yet.
      const { data } = await api.client.session.messages({ sessionID, limit: 20 })
      const prompt = data?.findLast(({ info }) => info.role === "assistant")?.info.parentID
      if (prompt) await hooks.store({ ...hiddenPart(sessionID, prompt, "cut_off", ""), ignored: true })
    }
    if (view.busy(sessionID)) await within(4000, mark().catch(() => {}))
  }
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

async function tui(api) {
  if (owner() && owner() !== process.pid && isAlive(owner())) return
  const launch = readJSON(inRunDir("launch.json"))
  const seat = new Seat(api, launch)

  api.event.on("session.status", ({ properties }) => seat.onStatus(properties))
  api.event.on("session.error", ({ properties }) => seat.onError(properties))
  api.event.on("message.updated", ({ properties: { info } }) => {
    if (isSummary(info) && seat.view.busy(info.sessionID)) seat.answer({ event: "compacted", sessionID: info.sessionID, messageID: info.parentID })
  })
  api.event.on("message.part.updated", ({ properties: { part } }) => {
    if (part.type === "step-start" && seat.view.retries.delete(part.sessionID)) seat.changed()
  })
  // A new login restarts the server.
  api.event.on("server.instance.disposed", () => {
    seat.view.failures.clear()
    seat.changed()
  })

  const channel = openChannel()
  channel.onmessage = async ({ data }) => {
    const answer = await seat.answer(data).catch(() => undefined)
    if (!api.lifecycle.signal.aborted) channel.postMessage({ id: data.id, answer })
  }
  for (const signal of exitSignals) process.prependListener(signal, seat.onSignal)
  api.lifecycle.onDispose(async () => {
    channel.close()
    await seat.dispose()
    for (const signal of exitSignals) process.off(signal, seat.onSignal)
  })

  api.slots.register({ slots: { app: () => (seat.mount(), null) } })
  api.client.session
    .messages({ sessionID: launch.session, limit: 1 })
    .catch(() => ({}))
    .then(({ data }) => {
      seat.hasMessages = data?.length > 0
      seat.changed()
    })
}

export default { id: "regroup", tui }
