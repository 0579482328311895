package io.tideline.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each JUnit Jupiter test a new {@link TestCluster}, as a parameter of the test and of its {@code @BeforeEach} and
 * {@code @AfterEach} methods, and closes it afterwards. On a method it wins over the one on the class.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(ClusterExtension.class)
public @interface TidelineTest {
    /** From 1 to 9. */
    int nodes() default 3;

    /** 1, 3 or 5. Zero leaves the default: 3, or 1 if there are fewer nodes. */
    int voters() default 0;

    /** Settings for every node, each as {@code name=value}. */
    String[] settings() default {};

    /** How clients connect: see {@link ClusterBuilder#security}. */
    SecurityProtocol security() default SecurityProtocol.PLAINTEXT;

    /** Users beside {@code admin}, who may do nothing until ACLs allow it. */
    String[] users() default {};

    /**
     * Whether all tests of the class get the same cluster, with the topics and faults that earlier ones left. Only then
     * can a constructor or a {@code @BeforeAll} method take it.
     */
    boolean shared() default false;
}
