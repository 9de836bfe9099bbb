// What the TUI shows: its session, the agent and model in the prompt box, and what it waits for.
export class View {
  // The session on screen, or its root while a subagent's is. Undefined on the home screen.
  session
  // The TUI's own record of the prompt box. It is no part of the plugin API, so it may be missing.
  local
  // By session: the status of those that are not idle, and the error that ended the last turn.
  statuses = new Map()
  failures = new Map()
  // By session: the last failed try of a request, until the model answers or the turn ends.
  retries = new Map()

  constructor(api, launch) {
    this.api = api
    this.launch = launch
  }

  shows = (sessionID) => this.session?.id === sessionID
  busy = (sessionID) => this.statuses.has(sessionID)

  rootOf(sessionID) {
    const session = this.api.state.session.get(sessionID)
    return session?.parentID ? this.rootOf(session.parentID) : session
  }

  // The sessions at work for the one on screen: itself and its subagents.
  working() {
    return [...this.statuses.keys()].filter((id) => this.session && this.rootOf(id)?.id === this.session.id)
  }

  // What the user's next prompt would run with.
  selection() {
    if (this.local) {
      const { agent, model, permission } = this.local
      return {
        agent: agent.current()?.name,
        model: model.current() && { ...model.current() },
        variant: model.variant?.current(),
        auto: permission.mode === "auto",
      }
    }
    const { agent, model } = this.session ?? {}
    return {
      agent: agent ?? this.launch.agent,
      model: model ? { providerID: model.providerID, modelID: model.id } : this.launch.model,
      auto: this.launch.auto,
    }
  }

  #facts() {
    const { agent, model, auto } = this.selection()
    const provider = this.api.state.provider.find(({ id }) => id === model?.providerID)
    return {
      session: this.session?.id,
      dir: this.session?.directory,
      agent,
      auto,
      model: model && `${model.providerID}/${model.modelID}`,
      window: provider?.models[model.modelID]?.limit.context,
    }
  }

  event(name) {
    return { event: name, ...this.#facts() }
  }

  #dialog() {
    const { permission, question } = this.api.state.session
    for (const id of this.working()) {
      if (permission(id).length) return { permission: permission(id)[0].permission }
      if (question(id).length) return { question: true }
    }
    return {}
  }

  // The content of state.json.
  state() {
    const roots = [...this.statuses.keys()].map((id) => this.rootOf(id)?.id)
    return {
      pid: process.pid,
      ...this.#facts(),
      ...this.#dialog(),
      noProvider: this.api.state.provider.length === 0,
      busy: this.busy(this.session?.id),
      retry: this.retries.get(this.session?.id),
      failure: this.failures.get(this.session?.id),
      behind: [...new Set(roots)].filter((id) => id && !this.shows(id)),
    }
  }
}
