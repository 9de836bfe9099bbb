// The server plugin adds Regroup's texts to what the model is sent. Which session
// is the seat's, and so whether there is a text, only the TUI plugin knows.
import { isSummary, newID, openChannel, owner, patience, usersVariables, within } from "./shared.js"

const started = Date.now()
const waiting = new Map()
const channel = openChannel()
channel.onmessage = ({ data }) => waiting.get(data.id)?.(data.answer)
channel.unref?.()

async function ask(event, sessionID, messageID) {
  if (owner() !== process.pid) return undefined
  const id = newID("ask")
  const answer = new Promise((resolve) => waiting.set(id, resolve))
  channel.postMessage({ id, event, sessionID, messageID })
  // The TUI plugin keeps the real time limit. This one is for when it has gone.
  return within(patience[event] + 5000, answer).finally(() => waiting.delete(id))
}

async function server() {
  const users = usersVariables()
  // The install that these cut short is over, and MCP servers would inherit them.
  for (const [name, value] of Object.entries(users)) {
    if (!name.startsWith("npm_config_")) continue
    if (value) process.env[name] = value
    else delete process.env[name]
  }
  const briefed = new Set()
  return {
    "shell.env": async (_, output) => {
      for (const [name, value] of Object.entries(users)) output.env[name] ??= value
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const part = await ask("prompted", sessionID, message.id)
      if (part) parts.push(part)
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      context.push(...((await ask("compacting", sessionID)) ?? []))
    },
    // The last stop before a request. After a compaction in mid-turn, the messages
    // have been read before the briefing was stored.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const summary = messages.find(({ info }) => isSummary(info) && info.time.created >= started)?.info
      if (!summary || briefed.has(summary.id)) return
      briefed.add(summary.id)
      const part = await ask("compacted", summary.sessionID, summary.parentID)
      const parts = messages.find(({ info }) => info.id === summary.parentID)?.parts
      if (part && parts && !parts.some(({ id }) => id === part.id)) parts.push(part)
    },
  }
}

export default { id: "regroup-server", server }
