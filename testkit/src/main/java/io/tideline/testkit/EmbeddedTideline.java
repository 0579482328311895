package io.tideline.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Starts a {@link TestCluster} with a Spring test's application context, makes it a bean, and points Spring Boot's
 * {@code spring.kafka} properties at it. The property {@code tideline.client-file} names its {@linkplain
 * TestCluster#clientFile() client file}.
 *
 * <p>The cluster lives as long as the context, and is closed after the context's other beans. So test classes that share
 * a cached context share the cluster and its topics, unless one ends with a fault in place or a node down: then the next
 * gets a new context and a new cluster.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EmbeddedTideline {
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

    /** The one of {@link #users} that the application connects as. Empty means {@code admin}, where there are users. */
    String connectAs() default "";
}
