package api

// The operations on the core's settings.
var (
	OpConfig    = Op[None, Config]{"config"}
	OpSetConfig = Op[Config, None]{"set_config"}
)

// Config is the user's settings for one machine's core, kept in config.toml.
type Config struct {
	// NotifyCommand is run by the shell for each event, with the event as JSON on stdin.
	NotifyCommand string `json:"notify_command" toml:"notify_command"`
	// BrakeMessages is how many messages one role may send another on one subject in ten minutes. Zero means 12.
	BrakeMessages int `json:"brake_messages,omitempty" toml:"brake_messages,omitempty"`
	// WaitSeconds is how long work may be held up before somebody is told. Zero means 30.
	WaitSeconds int `json:"wait_seconds,omitempty" toml:"wait_seconds,omitempty"`
	// VaultMB bounds the copies of past sessions. Current ones are always kept.
	VaultMB int `json:"vault_mb" toml:"vault_mb"`
	// KeepAwake holds off sleep while an agent works.
	KeepAwake bool `json:"keep_awake" toml:"keep_awake"`
}
