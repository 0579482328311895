package io.tideline.integration.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.integration.fixture.SecuredNode;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ann may describe and read the topic "open", and describe the group "shared". */
@TidelineOnly("Kafka has no console")
class ConsoleRightsIT {
    private static final String PASSWORD = "ann's; secret=1";

    private static SecuredNode node;
    private static Admin admin;

    @BeforeAll
    static void start() throws Exception {
        node = new SecuredNode();
        admin = Admin.create(node.login("SCRAM-SHA-256", SecuredNode.ADMIN, SecuredNode.PASSWORD));
        admin.createTopics(Stream.of("open", "payroll")
                        .map(name -> new NewTopic(name, 1, (short) 1))
                        .toList())
                .all()
                .get();
        for (String group : List.of("shared", "auditors")) {
            admin.alterConsumerGroupOffsets(
                            group,
                            Map.of(
                                    new TopicPartition("open", 0),
                                    new OffsetAndMetadata(0),
                                    new TopicPartition("payroll", 0),
                                    new OffsetAndMetadata(0)))
                    .all()
                    .get();
        }
        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, "open"),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("retention.ms", "987654321"), AlterConfigOp.OpType.SET))))
                .all()
                .get();
        for (String user : List.of("ann", "watcher")) {
            setPassword(user, PASSWORD);
            allow(user, ResourceType.TOPIC, "open", AclOperation.READ);
            allow(user, ResourceType.GROUP, "shared", AclOperation.DESCRIBE);
        }
        allow("watcher", ResourceType.CLUSTER, "kafka-cluster", AclOperation.DESCRIBE);
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/",
                "/topics",
                "/topic?topic=open",
                "/records?topic=open",
                "/groups",
                "/group?group=shared",
                "/record?topic=open&offset=0",
                "/value?topic=open&offset=0",
                "/transactions",
                "/abort-transaction?id=any",
                "/edit-settings?topic=open",
                "/create-topic",
                "/send-record?topic=open",
                "/elect-leaders",
                "/reset-offsets?group=shared"
            })
    void aStrangerIsSentToLogInAndAUserSeesNoOtherName(String target) {
        assertThat(web().get(target).headers().firstValue("Location").orElseThrow())
                .startsWith("/login");
        assertThat(loggedIn("ann", PASSWORD).get(target).body())
                .contains("Log out")
                .doesNotContain("payroll", "auditors");
        // As with ListGroups, the right to describe the cluster shows every group's name.
        assertThat(loggedIn("watcher", PASSWORD).get(target).body())
                .contains("Log out")
                .doesNotContain("payroll", "987654321");
    }

    @Test
    void whatIsHiddenFromOthersIsThereForTheAdmin() {
        Web web = loggedIn(SecuredNode.ADMIN, SecuredNode.PASSWORD);

        for (String target : List.of("/", "/topics", "/groups", "/group?group=shared")) {
            assertThat(web.text(target)).contains("payroll");
        }
        assertThat(web.text("/")).contains("987654321");
        assertThat(loggedIn("ann", PASSWORD).text("/groups")).contains("shared");
        assertThat(loggedIn("ann", PASSWORD).get("/topic?topic=payroll").statusCode())
                .isEqualTo(404);
    }

    @Test
    void anActionNeedsTheAclThatAClientWould() {
        Web ann = loggedIn("ann", PASSWORD);

        assertThat(ann.post("/send-record", "topic", "open", "value", "x", "step", "confirm")
                        .statusCode())
                .isEqualTo(403);
        assertThat(ann.post("/create-topic", "name", "anns", "step", "confirm").statusCode())
                .isEqualTo(403);
        assertThat(ann.post("/reset-offsets", "group", "shared", "topic", "open", "offsets", "0.0", "step", "confirm")
                        .statusCode())
                .isEqualTo(403);
        assertThat(ann.text("/records?topic=open")).contains("No records yet");
    }

    @Test
    void aResetThatMovesNoOffsetIsRefusedLikeAnyOther() throws Exception {
        admin.alterConsumerGroupOffsets(
                        "bobs",
                        Map.of(
                                new TopicPartition("open", 0),
                                new OffsetAndMetadata(0),
                                new TopicPartition("payroll", 0),
                                new OffsetAndMetadata(0)))
                .all()
                .get();
        setPassword("bob", PASSWORD);
        allow("bob", ResourceType.GROUP, "bobs", AclOperation.READ);
        allow("bob", ResourceType.TOPIC, "open", AclOperation.READ);
        allow("bob", ResourceType.TOPIC, "payroll", AclOperation.DESCRIBE);

        HttpResponse<String> refusal = loggedIn("bob", PASSWORD)
                .post("/reset-offsets", "group", "bobs", "topic", "payroll", "offsets", "0.0", "step", "confirm");

        assertThat(refusal.statusCode()).isEqualTo(403);
        assertThat(Web.textOf(refusal)).contains("No ACL allows you this on the topic");
    }

    @Test
    void aUserIsOfferedNothingThatWouldBeRefusedAndIsToldWhichRightIsMissing() {
        Web ann = loggedIn("ann", PASSWORD);
        Web root = loggedIn(SecuredNode.ADMIN, SecuredNode.PASSWORD);
        Map<String, String> offeredOn = Map.of(
                "/create-topic", "/topics",
                "/send-record", "/topic?topic=open",
                "/edit-settings", "/topic?topic=open",
                "/reset-offsets", "/group?group=shared");

        offeredOn.forEach((action, page) -> {
            assertThat(root.get(page).body()).contains(action);
            assertThat(ann.get(page).body()).doesNotContain(action);
            HttpResponse<String> refusal = ann.get(action + "?topic=open&group=shared");
            assertThat(refusal.statusCode()).isEqualTo(403);
            assertThat(Web.textOf(refusal)).containsPattern("No ACL allows you to .*That takes ");
        });
        assertThat(ann.text("/topic?topic=open")).contains("That takes DescribeConfigs");
        for (String page : List.of("/groups", "/group?group=shared")) {
            assertThat(ann.text(page)).contains("the topics that your ACLs let you describe");
            assertThat(root.text(page)).doesNotContain("ACLs");
        }
    }

    @Test
    void aUserWhoMaySeeNothingIsNotToldThatThereIsNothing() throws Exception {
        setPassword("carol", PASSWORD);
        Web carol = loggedIn("carol", PASSWORD);

        for (String page : List.of("/", "/topics", "/groups", "/transactions")) {
            assertThat(carol.text(page)).contains("your ACLs let you describe").doesNotContain("There are no");
        }
        allow("carol", ResourceType.TOPIC, "open", AclOperation.DESCRIBE);
        assertThat(carol.get("/topic?topic=open").body()).contains("partition").doesNotContain("/records");
        for (String page :
                List.of("/records?topic=open&find=x", "/record?topic=open&offset=0", "/value?topic=open&offset=0")) {
            assertThat(carol.get(page).statusCode()).isEqualTo(403);
        }
    }

    @Test
    void aSessionEndsWithALogoutOrANewPassword() throws Exception {
        setPassword("bob", "first");
        Web left = web();
        String cookie = left.post("/login", "user", "bob", "password", "first")
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow();
        assertThat(cookie).contains("HTTPOnly", "SameSite=Strict");
        Web stayed = loggedIn("bob", "first");

        left.post("/logout");
        assertThat(web().with("Cookie", cookie.split(";", 2)[0]).get("/").statusCode())
                .isEqualTo(303);
        assertThat(stayed.get("/").statusCode()).isEqualTo(200);

        setPassword("bob", "second");
        assertThat(stayed.get("/").statusCode()).isEqualTo(303);
    }

    @Test
    void aLoginLeadsOnlyToTheConsoleAndAWrongOneTellsNothing() {
        assertThat(web().post("/login", "user", "ann", "password", PASSWORD, "next", "//evil.example/")
                        .headers()
                        .firstValue("Location"))
                .hasValue("/");
        for (String user : List.of("ann", "nobody")) {
            HttpResponse<String> refusal = web().post("/login", "user", user, "password", "guess");
            assertThat(refusal.statusCode()).isEqualTo(401);
            assertThat(refusal.body())
                    .contains("The user name or the password is wrong.")
                    .doesNotContain("guess");
        }
    }

    @Test
    void metricsNameOnlyWhatTheScraperMayDescribe() {
        assertThat(web().samples())
                .contains("tideline_controller_active 1.0")
                .noneMatch(line -> line.contains("topic=") || line.contains("group="));
        assertThat(scraper("watcher", PASSWORD).get("/metrics").body())
                .contains("topic=\"open\"", "group=\"shared\"")
                .doesNotContain("payroll", "auditors");
        assertThat(scraper("ann", PASSWORD).get("/metrics").statusCode()).isEqualTo(403);
        assertThat(scraper("watcher", "guess").get("/metrics").statusCode()).isEqualTo(401);
    }

    @Test
    void overHttpsTheCookieIsSecure() throws Exception {
        try (SecuredNode secure = new SecuredNode(Map.of("http.ssl.enabled", "true"))) {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null);
            trusted.setCertificateEntry(
                    "ca",
                    CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(Files.readAllBytes(secure.trusted()))));
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, trust.getTrustManagers(), null);
            HttpRequest login = HttpRequest.newBuilder(URI.create("https://" + secure.httpAddress() + "/login"))
                    .header("Sec-Fetch-Site", "same-origin")
                    .POST(HttpRequest.BodyPublishers.ofString(
                            "user=admin&password=" + URLEncoder.encode(SecuredNode.PASSWORD, UTF_8)))
                    .build();

            HttpResponse<Void> response = HttpClient.newBuilder()
                    .sslContext(tls)
                    .proxy(HttpClient.Builder.NO_PROXY)
                    .build()
                    .send(login, HttpResponse.BodyHandlers.discarding());

            assertThat(response.headers().firstValue("Set-Cookie").orElseThrow())
                    .contains("Secure");
        }
    }

    private static Web web() {
        return new Web(node.httpAddress());
    }

    private static Web loggedIn(String user, String password) {
        Web web = web();
        assertThat(web.post("/login", "user", user, "password", password).statusCode())
                .isEqualTo(303);
        return web;
    }

    private static Web scraper(String user, String password) {
        return web().with(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    private static void setPassword(String user, String password) throws Exception {
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        user, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), password)))
                .all()
                .get();
    }

    private static void allow(String user, ResourceType type, String name, AclOperation operation) throws Exception {
        admin.createAcls(List.of(new AclBinding(
                        new ResourcePattern(type, name, PatternType.LITERAL),
                        new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW))))
                .all()
                .get();
    }
}
