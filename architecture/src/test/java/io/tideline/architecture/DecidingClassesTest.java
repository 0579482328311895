package io.tideline.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import io.tideline.log.disk.LocalDisk;
import java.io.File;
import java.net.Socket;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The classes that decide run in the simulator, where one seed must always give the same run. They are given all else. */
class DecidingClassesTest {
    private static final DescribedPredicate<JavaClass> DECIDING = resideInAnyPackage(
                    "io.tideline.log..",
                    "io.tideline.coordinator..",
                    "io.tideline.metadata.controller",
                    "io.tideline.metadata.image",
                    "io.tideline.metadata.liveness",
                    "io.tideline.metadata.clock",
                    "io.tideline.metadata.upgrade",
                    "io.tideline.protocol.peer",
                    "io.tideline.broker.control.session",
                    "io.tideline.broker.routing")
            .and(DescribedPredicate.not(belongToAnyOf(LocalDisk.class)));

    private static final Set<String> CLOCKS_AND_DICE = Set.of(
            "java.lang.System.nanoTime()",
            "java.lang.System.currentTimeMillis()",
            "java.time.Instant.now()",
            "java.time.InstantSource.system()",
            "java.lang.Math.random()",
            "java.util.UUID.randomUUID()",
            "java.util.Random.<init>()",
            "java.util.SplittableRandom.<init>()",
            "java.util.Collections.shuffle(java.util.List)",
            "io.tideline.protocol.text.RateLimitedLog.<init>(int, java.time.Duration, java.util.function.Consumer)");

    @Test
    void touchNoFileOrSocket() {
        noClasses()
                .that(DECIDING)
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "java.nio.channels..",
                                "io.netty.channel..",
                                "org.apache.ratis..",
                                "io.tideline.durable")
                        .or(belongToAnyOf(Files.class, File.class, Socket.class, LocalDisk.class)))
                .check(Product.CLASSES);
    }

    @Test
    void ownNoThread() {
        noClasses()
                .that(DECIDING)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(
                        Thread.class,
                        Executors.class,
                        ExecutorService.class,
                        ScheduledExecutorService.class,
                        ForkJoinPool.class,
                        Timer.class,
                        LockSupport.class)
                .check(Product.CLASSES);
    }

    @Test
    void readNoClockAndNoUnseededRandomness() {
        noClasses()
                .that(DECIDING)
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it is the machine's clock or an unseeded random source",
                        (JavaAccess<?> access) ->
                                CLOCKS_AND_DICE.contains(access.getTarget().getFullName())))
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, SecureRandom.class, ThreadLocalRandom.class)
                .check(Product.CLASSES);
    }
}
