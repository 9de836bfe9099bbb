// What both plugins need. They are copied into the folder of one launch, beside its launch.json.
import { randomBytes } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"

const runDir = path.dirname(fileURLToPath(import.meta.url))
export const inRunDir = (...names) => path.join(runDir, ...names)

export const readJSON = (file) => JSON.parse(fs.readFileSync(file, "utf8"))

// A reader never sees half a file.
export function writeJSON(file, value) {
  fs.writeFileSync(file + ".new", JSON.stringify(value), { mode: 0o600 })
  fs.renameSync(file + ".new", file)
}

// The process that reports for this launch. An opencode below it may have inherited the plugins.
export function owner() {
  try {
    const { pid, off } = readJSON(inRunDir("state.json"))
    return off ? undefined : pid
  } catch {
    return undefined
  }
}

// The variables that Regroup changed, as the user had them. Those that were not set are undefined.
export function usersVariables() {
  const saved = JSON.parse(process.env.OPENCODE_REGROUP_SAVED || "{}")
  const entries = Object.entries(saved).map(([name, value]) => [name, value || undefined])
  return { ...Object.fromEntries(entries), OPENCODE_REGROUP_SAVED: undefined }
}

// The server plugin runs in a worker thread, and puts its questions to the TUI plugin here.
export const openChannel = () => new BroadcastChannel("regroup")

// How long the agent waits for a hook's text, in ms.
export const patience = { prompted: 3000, compacting: 10000, compacted: 10000 }

// Resolves as promise does, or to undefined after ms.
export function within(ms, promise) {
  let timer
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, ms)))
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer))
}

// An id in OpenCode's form, which sorts after those made so far.
export function newID(prefix) {
  const time = BigInt.asUintN(48, BigInt(Date.now()) * 0x1000n + 0xfffn)
  return `${prefix}_${time.toString(16).padStart(12, "0")}${randomBytes(7).toString("hex")}`
}

// A part of a user message that the model reads and the screen does not show.
export function hiddenPart(sessionID, messageID, kind, text) {
  return { id: newID("prt"), sessionID, messageID, type: "text", text, synthetic: true, metadata: { regroup: kind } }
}

export const isSummary = (info) => info.summary === true && Boolean(info.finish) && !info.error
