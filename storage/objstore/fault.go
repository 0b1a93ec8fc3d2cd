package objstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/aws/smithy-go"
	awshttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"

	"github.com/weft-data/weft/storage"
)

// fault is a failed request, in one line and without the request's URL, which
// can hold a token.
type fault struct {
	reason    string
	kind      error // fs.ErrNotExist and the like, or nil
	temporary bool
}

func (f fault) Error() string { return f.reason }
func (f fault) Unwrap() error { return f.kind }

// Temporary reports whether the same run may succeed later.
func (f fault) Temporary() bool { return f.temporary }

// describe goes by the HTTP status, since gocloud.dev's own codes call a refused
// request or an unknown host "not found".
func describe(op, name string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	status, reason := answer(err)
	f := fault{reason: strings.Join(strings.Fields(reason), " ")}
	switch status {
	case 0:
		_, broken := errors.AsType[net.Error](err)
		f.temporary = broken || errors.Is(err, io.ErrUnexpectedEOF)
	case http.StatusNotFound:
		f.kind = fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		f.kind, f.reason = fs.ErrPermission, f.reason+": check the credentials and what they allow"
	case http.StatusPreconditionFailed, http.StatusConflict:
		f.kind, f.temporary, f.reason = storage.ErrChanged, true, fmt.Sprintf("%v (%s)", storage.ErrChanged, f.reason)
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		f.temporary = true
	default:
		f.temporary = status >= http.StatusInternalServerError
	}
	return &fs.PathError{Op: op, Path: name, Err: f}
}

// answer returns the HTTP status in an error, or 0 if no failure was answered, and the reason.
func answer(err error) (status int, reason string) {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return 0, e.Err.Error()
	}
	if e, ok := errors.AsType[*awshttp.ResponseError](err); ok && e.HTTPStatusCode() >= http.StatusMultipleChoices {
		if api, ok := errors.AsType[smithy.APIError](err); ok {
			return e.HTTPStatusCode(), cmp.Or(strings.TrimSuffix(api.ErrorMessage(), "."), api.ErrorCode())
		}
		return e.HTTPStatusCode(), e.Response.Status
	}
	if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return e.StatusCode, http.StatusText(e.StatusCode) + " " + e.ErrorCode
	}
	if e, ok := errors.AsType[*googleapi.Error](err); ok {
		return e.Code, http.StatusText(e.Code) + " " + e.Message
	}
	if gcerrors.Code(err) == gcerrors.NotFound {
		return http.StatusNotFound, "no such object"
	}
	return 0, err.Error()
}
