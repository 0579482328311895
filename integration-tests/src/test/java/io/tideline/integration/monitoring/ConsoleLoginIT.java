package io.tideline.integration.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.tideline.certificates.TlsFiles;
import io.tideline.integration.fixture.SecuredNode;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@TidelineOnly("Kafka has no console")
@Slow
class ConsoleLoginIT extends InABrowser {
    private static SecuredNode node;
    private static Admin admin;

    @BeforeAll
    static void startNode() throws Exception {
        node = new SecuredNode(Map.of("http.allowed.hosts", Browser.PROXY_HOST, "super.users", "User:admin;User:ann"));
        admin = Admin.create(node.login("SCRAM-SHA-256", SecuredNode.ADMIN, SecuredNode.PASSWORD));
        admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1))).all().get();
    }

    @AfterAll
    static void stopNode() {
        admin.close();
        node.close();
    }

    @Test
    void whenASessionEndsAFormOutlivesTheLoginAndALivePageAsksForOne() throws Exception {
        setAnnsPassword("first");
        browser.open(new Web(node.httpAddress()).url("/send-record?topic=orders"));
        logIn("ann", "first");
        browser.await("h1", "Send a record");
        browser.type("value", "two\nlines <b>");
        browser.press("Review");
        browser.await("#question", "partition 0");

        setAnnsPassword("second");
        browser.press("Confirm");
        browser.await(".notice", "nothing was done");
        browser.screenshot("session-ended");
        logIn("ann", "first");
        browser.await("[role=alert]", "wrong");
        logIn("ann", "second");
        browser.await("h1", "Send a record");
        browser.press("Review");
        browser.await("dd", "two\nlines <b>");
        browser.press("Confirm");
        browser.awaitExactly("#records .offset, #records .value", "0", "two\nlines <b>");

        browser.press("Topics");
        browser.await("h1", "Topics");
        setAnnsPassword("third");
        logIn("ann", "third");
        browser.await("h1", "Topics");
    }

    @Test
    void behindAProxyThatEndsTlsItLogsInActsAndKeepsItsCookieSecret() throws Exception {
        ExecutorService pumps = Executors.newCachedThreadPool();
        TlsFiles files = node.write(node.authority().forNode(List.of(Browser.PROXY_HOST), Duration.ofDays(1)), "proxy");
        JdkSslContext tls = (JdkSslContext) SslContextBuilder.forServer(
                        files.certificate().toFile(), files.key().toFile())
                .sslProvider(SslProvider.JDK)
                .build();
        try (ServerSocket proxy =
                tls.context().getServerSocketFactory().createServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            pumps.submit(() -> relay(proxy, URI.create("http://" + node.httpAddress()), pumps));
            String site = "https://%s:%d".formatted(Browser.PROXY_HOST, proxy.getLocalPort());

            browser.open(site + "/create-topic");
            logIn(SecuredNode.ADMIN, SecuredNode.PASSWORD);
            browser.await("h1", "Create a topic");
            browser.type("name", "proxied", Keys.ENTER);
            browser.await("#question", "proxied");
            browser.press("Confirm");

            browser.await("#notice", "created");
            assertThat(browser.script("return location.origin")).isEqualTo(site);
            assertThat(browser.cookies()).singleElement().matches(cookie -> cookie.isSecure() && cookie.isHttpOnly());
            browser.open("about:blank");
        } finally {
            pumps.shutdownNow();
        }
    }

    /** Until the socket is closed. */
    private static Void relay(ServerSocket proxy, URI console, ExecutorService pumps) throws IOException {
        while (true) {
            Socket outer = proxy.accept();
            Socket inner = new Socket(console.getHost(), console.getPort());
            pumps.submit(() -> pump(outer, inner));
            pumps.submit(() -> pump(inner, outer));
        }
    }

    private static long pump(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    private static void logIn(String user, String password) {
        browser.await("h1", "Log in");
        browser.retype("user", user);
        browser.type("password", password, Keys.ENTER);
    }

    private static void setAnnsPassword(String password) throws Exception {
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        "ann", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), password)))
                .all()
                .get();
    }
}
