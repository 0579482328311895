package io.tideline.metadata.access;

import static io.tideline.protocol.acl.AclOperation.ALTER_CONFIGS;
import static io.tideline.protocol.acl.AclOperation.CREATE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.tideline.protocol.acl.AclOperation.READ;
import static io.tideline.protocol.acl.AclOperation.WRITE;
import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.access.Acls.Verdict;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class AclsTest {
    private static final String ANN = "User:ann";
    private static final String HERE = "10.0.0.1";

    @Test
    void useImpliesDescribeButItsDenialDeniesOnlyItself() {
        Acls reads = Acls.NONE.plus(onOrders(READ, true));
        assertThat(judge(reads, DESCRIBE)).isEqualTo(Verdict.ALLOWED);
        assertThat(judge(reads, DESCRIBE_CONFIGS)).isEqualTo(Verdict.NOT_ALLOWED);
        assertThat(judge(reads.plus(onOrders(ALTER_CONFIGS, true)), DESCRIBE_CONFIGS))
                .isEqualTo(Verdict.ALLOWED);
        assertThat(judge(Acls.NONE.plus(onOrders(CREATE, true)), DESCRIBE)).isEqualTo(Verdict.NOT_ALLOWED);

        assertThat(judge(reads.plus(onOrders(WRITE, false)), DESCRIBE)).isEqualTo(Verdict.ALLOWED);
        assertThat(judge(reads.plus(onOrders(AclOperation.ALL, false)), READ)).isEqualTo(Verdict.DENIED);
    }

    @Test
    void theIndexAgreesWithAScanOfEveryAcl() {
        for (int seed = 0; seed < Integer.getInteger("seeds", 100); seed++) {
            Random random = new Random(seed);
            List<AclBinding> plain = new ArrayList<>();
            Acls acls = Acls.NONE;
            for (int step = 0; step < 60; step++) {
                if (!plain.isEmpty() && random.nextInt(3) == 0) {
                    AclBinding gone = plain.get(random.nextInt(plain.size()));
                    plain.removeIf(gone::equals);
                    acls = acls.minus(gone);
                } else {
                    AclBinding acl = new AclBinding(
                            new ResourcePattern(
                                    pick(random, TOPIC, GROUP),
                                    random.nextInt(20) == 0 ? "*" : name(random),
                                    random.nextBoolean()),
                            pick(random, ANN, "User:bob", AclBinding.ANY_USER),
                            pick(random, HERE, "10.0.0.2", AclBinding.ANY_HOST),
                            READ,
                            random.nextInt(4) > 0);
                    plain.add(acl);
                    acls = acls.plus(acl);
                }
                ResourceType type = pick(random, TOPIC, GROUP);
                String name = name(random);
                assertThat(acls.judge(ANN, HERE, READ, type, name))
                        .as("seed %d", seed)
                        .isEqualTo(scan(plain, type, name));
                assertThat(acls.size())
                        .as("seed %d", seed)
                        .isEqualTo(Set.copyOf(plain).size());
            }
        }
    }

    private static Verdict scan(List<AclBinding> acls, ResourceType type, String name) {
        List<AclBinding> covering = acls.stream()
                .filter(acl -> acl.pattern().type() == type && acl.pattern().covers(name))
                .toList();
        List<AclBinding> own = covering.stream()
                .filter(acl ->
                        !acl.principal().equals("User:bob") && !acl.host().equals("10.0.0.2"))
                .toList();
        if (own.isEmpty()) {
            return covering.isEmpty() ? Verdict.UNGUARDED : Verdict.NOT_ALLOWED;
        }
        return own.stream().allMatch(AclBinding::allows) ? Verdict.ALLOWED : Verdict.DENIED;
    }

    private static String name(Random random) {
        return random.ints(1 + random.nextInt(4), 'a', 'd')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static AclBinding onOrders(AclOperation operation, boolean allows) {
        return new AclBinding(new ResourcePattern(TOPIC, "orders", false), ANN, AclBinding.ANY_HOST, operation, allows);
    }

    private static Verdict judge(Acls acls, AclOperation operation) {
        return acls.judge(ANN, HERE, operation, TOPIC, "orders");
    }
}
