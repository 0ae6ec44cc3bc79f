// Cross-validates Weka's naive Bayes, with MDL bins learned in each of ten folds:
// java -cp weka.jar WekaFolds.java DATA.csv. Prints the least CPU seconds of two runs, and the accuracy.

import java.lang.management.ManagementFactory;
import java.util.Random;
import weka.classifiers.Evaluation;
import weka.classifiers.bayes.NaiveBayes;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

public class WekaFolds {
    public static void main(String[] arguments) throws Exception {
        Instances rows = DataSource.read(arguments[0]);
        rows.setClassIndex(rows.numAttributes() - 1);
        NaiveBayes model = new NaiveBayes();
        model.setUseSupervisedDiscretization(true);
        double seconds = Double.MAX_VALUE, accuracy = 0;
        for (int run = 0; run < 2; run++) {
            long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            Evaluation folds = new Evaluation(rows);
            folds.crossValidateModel(model, rows, 10, new Random(0));
            seconds = Math.min(seconds, (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began) / 1e9);
            accuracy = folds.pctCorrect() / 100;
        }
        System.out.println(seconds + " " + accuracy);
    }
}
