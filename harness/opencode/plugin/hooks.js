// Runs `regroup hook opencode`, and puts its replies into the conversation.
import { execFile } from "node:child_process"
import { hiddenPart, patience, usersVariables, within } from "./shared.js"

const hookLimit = 20000

export class Hooks {
  // Keep-instructions that came with a request to compact.
  keep = ""
  #queue = Promise.resolve()
  #briefings = new Map()

  constructor(api, launch) {
    this.api = api
    this.launch = launch
    this.env = { ...process.env, ...usersVariables(), ...launch.env }
  }

  // Resolves to the hook's reply, which is empty if it failed. Hooks run in the order of their events.
  run(event) {
    const spawn = (resolve) => {
      const options = { env: this.env, cwd: "/", timeout: hookLimit, killSignal: "SIGKILL" }
      const child = execFile(this.launch.self, ["hook", "opencode"], options, (err, out) => resolve(err ? "" : out))
      child.stdin.on("error", () => {}).end(JSON.stringify(event))
    }
    return (this.#queue = this.#queue.then(() => new Promise(spawn)).catch(() => ""))
  }

  // Resolves to a part for a prompt that is not stored yet. One that comes late joins it afterwards.
  async prompted(event, messageID) {
    const reply = this.run(event).then((text) => (text ? hiddenPart(event.session, messageID, "hook", text) : null))
    const part = await within(patience.prompted, reply)
    if (part === undefined) reply.then((late) => late && this.store(late))
    return part
  }

  async compacting(event) {
    const texts = new Set([this.keep, await within(patience.compacting, this.run(event))])
    return [...texts].filter(Boolean)
  }

  // Resolves to the briefing, once for each compaction. It joins the message that asked for
  // the summary: that one heads the context from now on, and a new message would start a turn.
  compacted(event, messageID) {
    const brief = async () => {
      const text = await this.run(event)
      if (!text) return undefined
      const part = hiddenPart(event.session, messageID, "hook", text)
      await this.store(part)
      return part
    }
    if (!this.#briefings.has(messageID)) this.#briefings.set(messageID, brief())
    return within(patience.compacted, this.#briefings.get(messageID))
  }

  store(part) {
    const { sessionID, messageID, id } = part
    return this.api.client.part.update({ sessionID, messageID, partID: id, part }).catch(() => {})
  }
}
