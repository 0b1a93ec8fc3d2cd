package temporal

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// Connection overrides what Temporal's own tools would take from their
// configuration file and from the TEMPORAL_* variables. Empty fields override nothing.
type Connection struct {
	Address, Namespace, Profile, APIKey string
	// TLS turns encryption on, as an API key or any of the other TLS settings does.
	TLS                                               bool
	TLSCertPath, TLSKeyPath, TLSCAPath, TLSServerName string
}

// Dial connects to the server. The logger hears from Temporal's SDK.
func (c Connection) Dial(ctx context.Context, logger *slog.Logger) (client.Client, error) {
	options, err := c.options()
	if err != nil {
		return nil, rejection{"Temporal's settings: " + err.Error()}
	}
	options.Logger, options.Identity = log.NewStructuredLogger(logger), Identity()
	connected, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w", cmp.Or(options.HostPort, client.DefaultHostPort), err)
	}
	return connected, nil
}

func (c Connection) options() (client.Options, error) {
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{ConfigFileProfile: c.Profile})
	if err != nil {
		return client.Options{}, err
	}
	profile.Address = cmp.Or(c.Address, profile.Address)
	profile.Namespace = cmp.Or(c.Namespace, profile.Namespace)
	profile.APIKey = cmp.Or(c.APIKey, profile.APIKey)
	if c.TLS || c.TLSCertPath+c.TLSKeyPath+c.TLSCAPath+c.TLSServerName != "" {
		tls := cmp.Or(profile.TLS, &envconfig.ClientConfigTLS{})
		tls.Disabled, tls.ServerName = false, cmp.Or(c.TLSServerName, tls.ServerName)
		preferPath(c.TLSCertPath, &tls.ClientCertPath, &tls.ClientCertData)
		preferPath(c.TLSKeyPath, &tls.ClientKeyPath, &tls.ClientKeyData)
		preferPath(c.TLSCAPath, &tls.ServerCACertPath, &tls.ServerCACertData)
		profile.TLS = tls
	}
	return profile.ToClientOptions(envconfig.ToClientOptionsRequest{})
}

func preferPath(given string, path *string, data *[]byte) {
	if given != "" {
		*path, *data = given, nil
	}
}
