package testreach.agent;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** Holds a test back at its start and end, until testreach has taken the probes of the service under test. */
final class Service {
    /** Where testreach listens on loopback; 0 when no service is recorded. */
    static int port;

    private static Socket socket;

    private Service() {}

    /** Tells that a test, or with an empty method a class, opens or closes. */
    static synchronized void tell(String event, TestName name) {
        if (port == 0 || name == null) {
            return;
        }
        StringBuilder row = new StringBuilder(event);
        Rows.appendEscaped(row.append('\t'), name.className);
        Rows.appendEscaped(row.append('\t'), name.method);
        try {
            if (socket == null) {
                socket = new Socket(Proxy.NO_PROXY);
                socket.connect(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
            }
            socket.getOutputStream().write(row.append('\n').toString().getBytes(StandardCharsets.UTF_8));
            if (socket.getInputStream().read() < 0) {
                throw new IOException("testreach is gone");
            }
        } catch (IOException cause) {
            port = 0;
            Journal.fault("waiting for the service's probes", cause);
        }
    }
}
