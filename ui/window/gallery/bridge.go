package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"regroup/app/api"
	"regroup/ui/window/desk"
)

// serve speaks for a sample as a bridge would.
func serve(s *sample) {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	_ = out.Encode(api.Frame{Hello: &api.Hello{Protocol: api.Protocol, Version: api.Version, Home: home}})
	_ = out.Encode(api.Frame{Status: &s.status})
	for {
		var r api.Request
		if in.Decode(&r) != nil {
			return
		}
		result, _ := json.Marshal(s.answer(r, out))
		_ = out.Encode(api.Frame{ID: r.ID, Result: result})
	}
}

func (s *sample) answer(r api.Request, out *json.Encoder) any {
	switch r.Op {
	case api.OpRestore.Name:
		var order api.Restore
		if _ = json.Unmarshal(r.Params, &order); !order.DryRun {
			_ = out.Encode(api.Frame{Status: &newSample("shop").status})
		}
		var plan api.Outcomes
		if slices.Contains(order.Targets, "shop/api") {
			plan.Roles = []api.Outcome{{Team: "shop", Role: "api", Outcome: api.Planned, WillWork: "its last turn was cut off"}}
		}
		return plan
	case api.OpTasks.Name:
		var q api.TaskQuery
		_ = json.Unmarshal(r.Params, &q)
		return api.Tasks{Tasks: s.in(q.State), Total: len(s.in(q.State))}
	case api.OpTask.Name:
		return api.TaskDetail{Task: s.in(api.Doing)[0], History: taskHistory()}
	case api.OpMessages.Name:
		var q api.MessageQuery
		_ = json.Unmarshal(r.Params, &q)
		return api.Messages{Messages: desk.Where(s.messages, func(m api.Message) bool { return q.Task == 0 || m.Task == q.Task })}
	case api.OpRecap.Name:
		return api.Recap{Teams: []api.TeamRecap{{Team: "shop", Doing: s.in(api.Doing), Blocked: s.in(api.Blocked), CutOff: []string{"api"}}}}
	}
	return map[string]any{
		api.OpScreen.Name: api.Text{Text: strings.NewReplacer("‹›", "\x1b[m", "‹", "\x1b[").Replace(screen)}, api.OpBrief.Name: api.Text{Text: handoffText},
		api.OpHandoff.Name: handoff(), api.OpHandoffHistory.Name: api.HandoffVersions{Versions: []api.HandoffVersion{handoff().HandoffVersion}},
		api.OpSessions.Name: sessions(), api.OpHistory.Name: api.Sessions{Sessions: sessions().Sessions[:3]}, api.OpTurns.Name: turns(),
		api.OpDoctor.Name: findings(), api.OpHarnesses.Name: harnesses(), api.OpConfig.Name: api.Config{VaultMB: 2048, KeepAwake: true},
	}[r.Op]
}

func (s *sample) in(state api.TaskState) []api.Task {
	return desk.Where(s.tasks, func(t api.Task) bool { return t.State == state })
}
