package app

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"regroup/app/api"
	"regroup/app/host"
)

const defaultVaultMB = 2048

func (c *Core) configPath() string { return filepath.Join(c.Paths.Config, "config.toml") }

// Config reads the user's settings. With an error it returns the defaults.
func (c *Core) Config() (api.Config, error) {
	defaults := api.Config{VaultMB: defaultVaultMB}
	config := defaults
	if _, err := ReadTOML(c.configPath(), &config); err != nil {
		if errors.Is(err, os.ErrNotExist) {
			err = nil
		}
		return defaults, err
	}
	return config, nil
}

// SetConfig replaces the user's settings.
func (c *Core) SetConfig(config api.Config) error {
	if err := c.UserOnly("change Regroup's settings"); err != nil {
		return err
	}
	if config.VaultMB < 0 {
		return api.Errorf(api.CodeInvalid, "the vault's size cannot be negative")
	}
	text, err := toml.Marshal(config)
	if err != nil {
		return err
	}
	return host.WriteFile(c.configPath(), text)
}
