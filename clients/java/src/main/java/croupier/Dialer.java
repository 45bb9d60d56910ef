package croupier;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;

/** Reaches the server at "unix:/path", "host:port" or "tls://host:port". */
final class Dialer {
  private static final String UNIX = "unix:";
  private static final String TLS = "tls://";

  /** This one thread drives the connection, so replies leave while the bot computes. */
  private static final EventLoopGroup NETWORK =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("network", true), NioIoHandler.newFactory());

  private Dialer() {}

  /** Unless it is empty, {@code ca} names a PEM file to trust in place of the system's roots. */
  static ManagedChannel dial(String address, String ca) throws IOException {
    return (address.startsWith(UNIX) ? unix(address.substring(UNIX.length())) : tcp(address, ca))
        .eventLoopGroup(NETWORK)
        .directExecutor()
        .proxyDetector(target -> null)
        .disableRetry()
        .maxInboundMessageSize(Integer.MAX_VALUE)
        .build();
  }

  private static NettyChannelBuilder unix(String path) {
    return NettyChannelBuilder.forAddress(
            UnixDomainSocketAddress.of(path), InsecureChannelCredentials.create())
        .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
        .withOption(ChannelOption.SO_KEEPALIVE, null)
        .overrideAuthority("localhost");
  }

  private static NettyChannelBuilder tcp(String address, String ca) throws IOException {
    boolean secure = address.startsWith(TLS);
    String host = secure ? address.substring(TLS.length()) : address;
    return NettyChannelBuilder.forTarget(
            host, secure ? tls(ca) : InsecureChannelCredentials.create())
        .channelType(NioSocketChannel.class)
        .keepAliveTime(10, SECONDS)
        .keepAliveTimeout(10, SECONDS);
  }

  private static ChannelCredentials tls(String ca) throws IOException {
    if (ca.isEmpty()) {
      return TlsChannelCredentials.create();
    }
    try {
      return TlsChannelCredentials.newBuilder().trustManager(new File(ca)).build();
    } catch (IOException error) {
      throw new IOException("CROUPIER_CA: cannot read " + error.getMessage());
    }
  }
}
