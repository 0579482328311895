package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.ACKS_ALL;
import static io.tideline.broker.listener.Frames.ACKS_NONE;
import static io.tideline.broker.listener.Frames.apiVersions;
import static io.tideline.broker.listener.Frames.fetch;
import static io.tideline.broker.listener.Frames.produce;
import static io.tideline.broker.listener.Frames.withLength;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tideline.metadata.access.Caller;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.SaslAuthenticateRequest;
import io.tideline.protocol.message.SaslHandshakeRequest;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SaslLoginTest {
    private static final ScramCredential SESAME =
            ScramCredential.ofPassword(Scram.SHA_256, "sesame", Scram.MIN_ITERATIONS);

    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final EmbeddedClient client =
            new EmbeddedClient(node, ListenerFixture.LIMITS, ListenerFixture.listener("PLAIN"));

    @BeforeEach
    void addUser() {
        node.credentials.put("ali", List.of(SESAME));
    }

    @AfterEach
    void disconnect() {
        client.close();
        assertThat(node.log).noneMatch(line -> line.contains("sesame") || line.contains("barley"));
    }

    @Test
    void requestsBehindALoginRunAsItsUserWhateverTheirSize() {
        client.send(
                apiVersions(1), handshake("PLAIN", 1), authenticate("sesame"), produce(4, ACKS_ALL, new byte[100_000]));
        client.settle();

        assertThat(node.produces.get(0).exchange().caller())
                .isEqualTo(new Caller("User:ali", EmbeddedClient.USUAL_ADDRESS, "TEST"));
        node.produces.get(0).acknowledge();
        client.letPass(Duration.ofMinutes(1));
        assertThat(client.isConnected()).isTrue();
    }

    @Test
    void wrongPasswordIsAnsweredLateAndNothingBehindItRuns() {
        client.send(handshake("PLAIN", 1), authenticate("barley"), authenticate("sesame"), produce(4, ACKS_NONE));
        assertThat(client.responses()).hasSize(1);

        client.letPass(Duration.ofMillis(100));

        assertThat(client.responses())
                .singleElement()
                .satisfies(frame -> assertThat(Apis.SASL_AUTHENTICATE
                                .readResponse(frame.skipBytes(4), 1)
                                .errorCode())
                        .isEqualTo(ErrorCode.SASL_AUTHENTICATION_FAILED.code()));
        assertThat(client.isConnected()).isFalse();
        assertThat(node.produces).isEmpty();
        assertThat(node.log).singleElement().asString().contains("the password of 'ali' is wrong");
    }

    @Test
    void writeOfAClientThatHangsUpBeforeItsLoginEndsIsDropped() {
        client.send(handshake("PLAIN", 1), authenticate("barley"), produce(4, ACKS_NONE));
        client.channel.close();
        client.letPass(Duration.ofSeconds(1));

        assertThat(node.produces).isEmpty();
    }

    @Test
    void afterAHandshakeAtVersionZeroTokensHaveNoHeader() {
        byte[] token = token("sesame");
        client.send(
                handshake("PLAIN", 0),
                ByteBuffer.allocate(4 + token.length)
                        .putInt(token.length)
                        .put(token)
                        .array(),
                fetch(3));

        assertThat(client.responses().get(1).readableBytes()).isZero();
        assertThat(node.fetches.get(0).caller().user()).isEqualTo("ali");
    }

    static Stream<Arguments> strangers() {
        return Stream.of(
                arguments("has not logged in", List.of(produce(1, ACKS_NONE))),
                arguments("has not logged in", List.of(handshake("PLAIN", 1), fetch(2))),
                arguments("out of turn", List.of(authenticate("sesame"), fetch(2))),
                arguments(
                        "'GSSAPI', which is not among [PLAIN]",
                        List.of(handshake("GSSAPI", 1), authenticate("sesame"), fetch(2))),
                arguments(
                        "log in twice",
                        List.of(handshake("PLAIN", 1), authenticate("sesame"), handshake("PLAIN", 1), fetch(2))),
                arguments("is not within 1 to 16384", List.of(withLength(16_385, apiVersions(1)))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("strangers")
    void anythingButALoginClosesTheConnection(String reason, List<byte[]> frames) {
        client.send(frames.toArray(byte[][]::new));

        assertThat(client.isConnected()).isFalse();
        assertThat(node.log).singleElement().asString().contains(reason);
        assertThat(node.produces).isEmpty();
        assertThat(node.fetches).isEmpty();
    }

    @Test
    void keepingBusyDoesNotExtendTheTimeToLogIn() {
        for (int second = 0; second < 10; second++) {
            assertThat(client.isConnected()).isTrue();
            client.send(apiVersions(second));
            client.letPass(Duration.ofSeconds(1));
        }

        assertThat(client.isConnected()).isFalse();
        assertThat(node.closed("timeout")).isOne();
    }

    @Test
    void loginEndsWithItsPassword() {
        client.send(handshake("PLAIN", 1), authenticate("sesame"));
        client.settle();

        node.credentials.put("ali", List.of(ScramCredential.ofPassword(Scram.SHA_256, "barley", Scram.MIN_ITERATIONS)));
        client.send(fetch(3));

        assertThat(client.isConnected()).isFalse();
        assertThat(node.fetches).isEmpty();
    }

    private static byte[] handshake(String mechanism, int version) {
        return Frames.of(Apis.SASL_HANDSHAKE, version, 2, "tester", new SaslHandshakeRequest(mechanism));
    }

    private static byte[] authenticate(String password) {
        return Frames.of(
                Apis.SASL_AUTHENTICATE, 1, 3, "tester", new SaslAuthenticateRequest(ByteBuffer.wrap(token(password))));
    }

    private static byte[] token(String password) {
        return ("\0ali\0" + password).getBytes(UTF_8);
    }
}
