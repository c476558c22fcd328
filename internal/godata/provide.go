package godata

import (
	"errors"

	"github.com/effc/effc/effects"
)

// Provide decodes a contract's settings for a handler's constructor, and gives a bad setting its line.
func Provide[C any, H effects.Handler](setup effects.Setup, create func(effect string, config C) (H, error)) (effects.Handler, error) {
	var config C
	if err := setup.Settings.Decode(&config); err != nil {
		return nil, err
	}
	handler, err := create(setup.Effect, config)
	if bad, ok := errors.AsType[*effects.SettingError](err); ok {
		return nil, setup.Settings.Fault(err, bad.Keys...)
	} else if err != nil {
		return nil, err
	}
	return handler, nil
}
