import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import weka.attributeSelection.ASEvaluation;
import weka.attributeSelection.GreedyStepwise;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Calls Weka for benchmarks/weka.py: WekaRunner TASK NUMBER FILE CLASS OPTION... */
public class WekaRunner {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static final int MOST_RUNS = 5;

    public static void main(String[] args) throws Exception {
        Instances data = DataSource.read(args[2]);
        data.setClassIndex(data.numAttributes() - 1);
        String[] method = Arrays.copyOfRange(args, 3, args.length);
        switch (args[0]) {
            case "time" -> time(method, data, Double.parseDouble(args[1]));
            case "check" -> check(method, data, Integer.parseInt(args[1]));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    /** Prints a subset; or a line of guesses, row i tested in fold i % folds, and a model. */
    static void check(String[] method, Instances data, int folds) throws Exception {
        if (isSelector(method)) {
            System.out.println(Arrays.toString(select(method, data)));
            return;
        }
        int[] guesses = new int[data.numInstances()];
        for (int fold = 0; fold < folds; fold++) {
            Instances training = new Instances(data, 0);
            for (int row = 0; row < guesses.length; row++) {
                if (row % folds != fold) training.add(data.instance(row));
            }
            Classifier classifier = fit(method, training);
            for (int row = fold; row < guesses.length; row += folds) {
                guesses[row] = (int) classifier.classifyInstance(data.instance(row));
            }
        }
        System.out.println(Arrays.toString(guesses));
        System.out.println(fit(method, data));
    }

    /** Prints each run's CPU seconds until the budget is spent, without JIT or GC time. */
    static void time(String[] method, Instances data, double budget) throws Exception {
        Thread worker = new Thread(() -> {
            for (int run = 0; run < MOST_RUNS; run++) {
                long start = CLOCK.getCurrentThreadCpuTime();
                work(method, data);
                System.out.println((CLOCK.getCurrentThreadCpuTime() - start) / 1e9);
            }
        });
        worker.setDaemon(true);
        worker.start();
        while (worker.isAlive() && CLOCK.getThreadCpuTime(worker.getId()) < budget * 1e9) {
            worker.join(100);
        }
    }

    static void work(String[] method, Instances data) {
        try {
            if (isSelector(method)) {
                select(method, data);
                return;
            }
            Classifier classifier = fit(method, data);
            for (int row = 0; row < data.numInstances(); row++) {
                classifier.classifyInstance(data.instance(row));
            }
        } catch (Exception error) {
            error.printStackTrace();
            System.exit(1);
        }
    }

    static boolean isSelector(String[] method) {
        return method[0].startsWith("weka.attributeSelection.");
    }

    static Classifier fit(String[] method, Instances data) throws Exception {
        Classifier classifier = Classifier.forName(method[0], options(method));
        classifier.buildClassifier(data);
        return classifier;
    }

    static int[] select(String[] method, Instances data) throws Exception {
        ASEvaluation evaluator = ASEvaluation.forName(method[0], options(method));
        evaluator.buildEvaluator(data);
        return evaluator.postProcess(new GreedyStepwise().search(evaluator, data));
    }

    static String[] options(String[] method) {
        return Arrays.copyOfRange(method, 1, method.length);
    }
}
