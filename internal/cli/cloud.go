//go:build !nocloud

package cli

import "github.com/weft-data/weft/pipeline/cloud"

var registerCloud = cloud.Register
