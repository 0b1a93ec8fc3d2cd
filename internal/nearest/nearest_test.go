package nearest

import "testing"

func TestName(t *testing.T) {
	known := []string{"id", "Amount", "amounts", "connection_url_env", "key"}
	for name, want := range map[string]string{
		"ID": "id", "ix": "", "amuont": "Amount", "AMOUNTS": "amounts", "connection": "connection_url_env", "kye": "key", "total": "",
	} {
		if got := Name(name, known); got != want {
			t.Errorf("%q gave %q, want %q", name, got, want)
		}
	}
}
