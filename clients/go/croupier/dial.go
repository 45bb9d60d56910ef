package croupier

import (
	"context"
	"crypto/tls"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// dial reaches "unix:/path", "host:port" or "tls://host:port".
func dial(address string) (*grpc.ClientConn, error) {
	host, secure := strings.CutPrefix(address, "tls://")
	security, err := transportSecurity(secure)
	if err != nil {
		return nil, err
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithNoProxy(), // Proxy variables would otherwise capture the connection.
		grpc.WithDisableRetry(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		// gRPC would read the path as a URL, in which "%", "?" and "#" are special.
		connect := func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}
		host, options = "localhost", append(options, grpc.WithContextDialer(connect))
	} else {
		pings := keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}
		options = append(options, grpc.WithKeepaliveParams(pings))
	}
	return grpc.NewClient("passthrough:///"+host, options...)
}

func transportSecurity(secure bool) (credentials.TransportCredentials, error) {
	if !secure {
		return insecure.NewCredentials(), nil
	}
	ca := setting("CROUPIER_CA")
	if ca == "" {
		return credentials.NewTLS(&tls.Config{}), nil
	}
	security, err := credentials.NewClientTLSFromFile(ca, "")
	if err != nil {
		return nil, fmt.Errorf("CROUPIER_CA: cannot read %s: %w", ca, err)
	}
	return security, nil
}
