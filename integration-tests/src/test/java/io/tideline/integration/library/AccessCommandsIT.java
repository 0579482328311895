package io.tideline.integration.library;

import static io.tideline.broker.config.ListenerSecurity.SASL_SSL;
import static io.tideline.integration.fixture.SecuredNode.ADMIN;
import static io.tideline.integration.fixture.SecuredNode.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.cli.shell.Exit;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.SecuredNode;
import io.tideline.integration.fixture.TidelineOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@TidelineOnly("Its node is Tideline's, in this JVM")
class AccessCommandsIT {
    /** The client file's address has to win over it. */
    private static final String NOWHERE = "127.0.0.1:1";

    @AutoClose
    private static SecuredNode node;

    @TempDir
    Path folder;

    private final Commands commands = new Commands(NOWHERE);

    /** Its first users come from {@code user hash}. */
    @BeforeAll
    static void start() {
        Commands offline = new Commands(NOWHERE);
        node = new SecuredNode(Map.of(
                "super.users",
                "User:admin;User:first",
                "sasl.bootstrap.credentials",
                offline.reading(PASSWORD + "\r\n").run("user hash admin").out().strip() + ","
                        + offline.reading("old").run("user hash first").out().strip()));
    }

    @Test
    void userMayDoWhatItIsGrantedUntilItIsRemoved() throws IOException {
        String admin = as(ADMIN, PASSWORD);
        commands.run("topic create orders --config retention.ms=1234567" + admin);
        assertThat(commands.run("topic describe orders" + admin).out()).contains("retention.ms=1234567");
        String shop = as(
                "shop", commands.run("user add shop --generate" + admin).out().strip());
        assertThat(commands.expect(Exit.REFUSED, "user add shop --generate" + admin)
                        .out())
                .isEmpty();
        assertThat(commands.reading("tea\n")
                        .expect(Exit.REFUSED, "produce orders" + shop)
                        .err())
                .contains("needs an ACL on the topic");

        commands.run("acl add --user shop --consumer --topic ord --prefix" + admin);
        assertThat(commands.reading("tea\n".repeat(5))
                        .expect(Exit.NOT_ACKNOWLEDGED, "produce orders" + shop)
                        .err())
                .containsOnlyOnce("needs an ACL");
        commands.run("acl add --user shop --producer --topic orders" + admin);
        commands.reading("tea\n").run("produce orders" + shop);
        assertThat(commands.expect(Exit.REFUSED, "consume orders --until-end --group tills" + shop)
                        .err())
                .contains("needs an ACL on the group");
        commands.run("acl add --user shop --consumer --group tills" + admin);
        assertThat(commands.run("consume orders --until-end --group tills" + shop)
                        .lines())
                .containsExactly("tea");
        assertThat(commands.run("topic describe orders" + shop).out())
                .contains("END-OFFSET")
                .doesNotContain("1234567");
        assertThat(commands.expect(Exit.REFUSED, "user list" + shop).err()).contains("needs an ACL on the cluster");

        commands.expect(Exit.NOT_CONFIRMED, "user remove shop" + admin);
        commands.run("user remove shop --yes" + admin);
        assertThat(commands.expect(Exit.REFUSED, "topic list" + shop).err()).contains("refuses the login");
        commands.expect(Exit.NOT_FOUND, "user remove shop --yes" + admin);
    }

    @Test
    void firstUserChangesItsOwnPassword() throws IOException {
        commands.reading("new").run("user passwd first" + as("first", "old"));

        assertThat(commands.run("user list" + as("first", "new")).out())
                .containsPattern("first +SCRAM-SHA-256,SCRAM-SHA-512");
        commands.expect(Exit.REFUSED, "user list" + as("first", "old"));
    }

    @Test
    void removingAUsersAclsLeavesItsDenialsAndOtherUsers() throws IOException {
        String admin = as(ADMIN, PASSWORD);
        commands.run("acl add --user a --user b --operation read,DescribeConfigs --topic t" + admin);
        commands.run("acl add --user a --producer --deny --topic t --host 127.0.0.9" + admin);

        commands.expect(Exit.NOT_CONFIRMED, "acl remove --user a" + admin);
        commands.run("acl remove --user a --yes" + admin);

        assertThat(commands.run("acl list --topic t" + admin).lines().stream().skip(1))
                .map(line -> line.replaceAll(" +", " "))
                .containsExactly(
                        "User:a deny write topic t no 127.0.0.9",
                        "User:b allow read topic t no *",
                        "User:b allow describe-configs topic t no *");
    }

    @Test
    void importThatIsRefusedForOneTopicNamesWhatHasChanged() throws IOException {
        String admin = as(ADMIN, PASSWORD);
        commands.run("topic create mine --partitions 1" + admin);
        commands.run("topic create theirs --partitions 1" + admin);
        String mover = as(
                "mover", commands.run("user add mover --generate" + admin).out().strip());
        commands.run("acl add --user mover --consumer --topic mine --group moved" + admin);
        commands.run("acl add --user mover --operation describe --topic theirs" + admin);
        Path file = Files.writeString(folder.resolve("offsets.csv"), "mine,0,0\ntheirs,0,0\n");

        assertThat(commands.expect(Exit.REFUSED, "group import moved " + file + " --yes" + mover)
                        .err())
                .contains("have changed since they were shown: [mine-0].", "needs an ACL on the topic");

        commands.run("acl remove --user mover --yes" + admin);
        commands.run("user remove mover --yes" + admin);
    }

    @Test
    void quotasAreSetAndRemovedOneRateAtATime() throws IOException {
        String admin = as(ADMIN, PASSWORD);
        commands.run("quota set --user backup --default-client-id --produce 1.5MB --consume 2MiB" + admin);
        commands.run("quota set --user backup --default-client-id --request-percentage 50 --mutations 0.25" + admin);
        commands.run("quota set --ip ::1 --connections 20" + admin);

        commands.run("quota remove --user backup --default-client-id --produce --yes" + admin);

        assertThat(commands.json("quota list" + admin)).isEqualTo(Commands.parse("""
                        [{"user": "backup", "clientId": "<default>", "producePerSecond": null, "consumePerSecond": 2097152,
                          "requestPercentage": 50, "mutations": 0.25, "ip": null, "connections": null},
                         {"user": null, "clientId": null, "producePerSecond": null, "consumePerSecond": null,
                          "requestPercentage": null, "mutations": null, "ip": "0:0:0:0:0:0:0:1", "connections": 20}]
                        """));
        commands.run("quota remove --ip ::1 --yes" + admin);
        commands.expect(Exit.NOT_FOUND, "quota remove --ip ::1 --yes" + admin);
        commands.expect(Exit.NOT_FOUND, "quota remove --user backup --yes" + admin);
    }

    @Test
    void doctorNamesTheStepThatFails() throws IOException {
        Commands.Output healthy = commands.run("doctor" + as(ADMIN, PASSWORD));
        assertThat(healthy.out()).contains("for 127.0.0.1", "'admin' with SCRAM-SHA-512", "node 1 of cluster");
        assertThat(healthy.err()).contains("Renew the certificate");

        assertThat(commands.expect(Exit.UNHEALTHY, "doctor").err()).contains("step 'connection'");
        assertThat(commands.expect(Exit.UNHEALTHY, "doctor -b " + node.address(SASL_SSL))
                        .err())
                .contains("step 'tls'", "Turn TLS on");
        assertThat(commands.expect(Exit.UNHEALTHY, "doctor" + as(ADMIN, "guess"))
                        .err())
                .contains("step 'login'");
    }

    private String as(String user, String password) throws IOException {
        return " --config "
                + Files.writeString(Files.createTempFile(folder, "a=b", ".properties"), """
                bootstrap.servers=%s
                security.protocol=SASL_SSL
                ssl.ca.location=%s
                sasl.username=%s
                sasl.password=%s
                """.formatted(
                                node.address(SASL_SSL), node.trusted(), user, password));
    }
}
